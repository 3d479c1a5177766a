mod price;

pub const TOTAL: i32 = 3 * price::UNIT;

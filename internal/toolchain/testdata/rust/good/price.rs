pub const UNIT: i32 = 7;

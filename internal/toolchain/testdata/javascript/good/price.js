exports.unit = 7;

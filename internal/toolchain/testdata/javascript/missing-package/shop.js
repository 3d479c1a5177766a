const absent = require("absent");

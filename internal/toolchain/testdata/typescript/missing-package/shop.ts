import absent from "absent";

console.log(absent);

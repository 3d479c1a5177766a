const [mode, ...rest] = process.argv.slice(2);
if (mode === "echo") {
  process.stdout.write(rest.map((word) => word + "|").join("") + require("fs").readFileSync(0, "utf8"));
  process.stderr.write("done");
}
if (mode === "exit") process.exit(3);
while (mode === "hang");
const kept = [];
while (mode === "hog") kept.push(new Array(1 << 20).fill(0.5));

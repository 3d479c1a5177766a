import sys
import time

mode = sys.argv[1]
if mode == "echo":
    sys.stdout.write("".join(arg + "|" for arg in sys.argv[2:]) + sys.stdin.read())
    sys.stderr.write("done")
elif mode == "exit":
    sys.exit(3)
elif mode == "hang":
    time.sleep(3600)
elif mode == "hog":
    held = []
    while True:
        held.append(b"1" * (8 << 20))

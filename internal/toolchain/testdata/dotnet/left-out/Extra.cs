class Extra { int count = "none"; }

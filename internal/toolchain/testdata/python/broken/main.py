def f():
    return "é😀" + )

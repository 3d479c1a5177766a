from price import UNIT

print(UNIT)

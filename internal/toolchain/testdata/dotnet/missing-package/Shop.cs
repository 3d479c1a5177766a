class Shop { }

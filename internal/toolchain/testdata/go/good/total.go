package shop

func Total(count int) int { return count * unit }

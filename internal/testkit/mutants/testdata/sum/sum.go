package sum

func sum(a, b int) int { return a + b }

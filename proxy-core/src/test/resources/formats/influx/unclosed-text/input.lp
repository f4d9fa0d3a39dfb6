m s="a
m s="b"

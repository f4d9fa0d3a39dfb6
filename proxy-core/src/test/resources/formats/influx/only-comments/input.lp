# m v=1

# The config of a case that has none.
source: in

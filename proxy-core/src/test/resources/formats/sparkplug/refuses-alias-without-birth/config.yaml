source: spBv1.0/g/NDATA/n

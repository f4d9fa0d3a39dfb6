content_type: 'text/csv; charset=cp1252'

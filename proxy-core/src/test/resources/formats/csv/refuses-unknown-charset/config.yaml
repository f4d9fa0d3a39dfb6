content_type: 'text/csv; charset=ANSI'

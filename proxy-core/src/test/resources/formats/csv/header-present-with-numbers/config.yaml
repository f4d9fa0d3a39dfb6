content_type: 'text/csv;header=present'

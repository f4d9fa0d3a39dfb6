content_type: 'application/x-www-form-urlencoded'

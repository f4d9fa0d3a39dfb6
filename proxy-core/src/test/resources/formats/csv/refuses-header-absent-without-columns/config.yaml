content_type: 'text/csv; Header="Absent"'

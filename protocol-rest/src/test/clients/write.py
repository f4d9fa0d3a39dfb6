"""Writes one point with InfluxData's client for version 1. Arguments: PORT USER PASSWORD"""
import sys

from influxdb import InfluxDBClient

client = InfluxDBClient("127.0.0.1", int(sys.argv[1]), sys.argv[2], sys.argv[3], "site", gzip=True)
print(client.ping(), client.get_list_database())
client.create_database("site")
client.write_points(
    [
        {
            "measurement": "air, indoor",
            "tags": {"room": "hall 1,a=b"},
            "fields": {"count": 7, "on": True, "s": 'a "b" \\', "t": 21.5},
            "time": 1772608509123,
        }
    ],
    time_precision="ms",
)

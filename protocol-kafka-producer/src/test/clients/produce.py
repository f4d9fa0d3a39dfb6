"""Sends each line of standard input. Arguments: broker, topic, codec, and a version or "auto"."""
import sys

from kafka import KafkaProducer

broker, topic, codec, version = sys.argv[1:]
producer = KafkaProducer(
    bootstrap_servers=broker,
    compression_type=None if codec == "none" else codec,
    api_version=None if version == "auto" else tuple(map(int, version.split("."))),
    linger_ms=100,
)
headers = [("site", "Köln".encode())] if version == "auto" else None
sent = [
    producer.send(topic, key=b"k", value=line, headers=headers)
    for line in sys.stdin.buffer.read().splitlines()
]
for future in sent:
    future.get(timeout=60)
producer.close()

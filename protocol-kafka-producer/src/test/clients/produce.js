// Sends each line of standard input. Arguments: broker, topic, codec, and "idempotent" or "plain".
const fs = require("fs");
const { CompressionTypes, Kafka, logLevel } = require("kafkajs");

async function main(broker, topic, codec, mode) {
  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.ERROR });
  const producer = kafka.producer({ idempotent: mode === "idempotent" });
  const compression = codec === "gzip" ? CompressionTypes.GZIP : CompressionTypes.None;
  const lines = fs.readFileSync(0, "utf8").trimEnd().split("\n");
  await producer.connect();
  while (lines.length > 0) {
    const messages = lines.splice(0, 50).map((value) => ({ key: "k", value, headers: { site: "Köln" } }));
    await producer.send({ topic, compression, messages });
  }
  await producer.disconnect();
}

main(...process.argv.slice(2));

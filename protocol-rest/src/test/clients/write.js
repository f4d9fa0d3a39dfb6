// Writes one point with InfluxData's client for version 2. Arguments: URL TOKEN
const { InfluxDB, Point } = require("@influxdata/influxdb-client");

const [url, token] = process.argv.slice(2);
const options = { gzipThreshold: 1, maxRetries: 0 };
const api = new InfluxDB({ url, token }).getWriteApi("plant", "site", "ms", options);
api.writePoint(
  new Point("air, indoor")
    .tag("room", "hall 1,a=b")
    .intField("count", 7)
    .booleanField("on", true)
    .stringField("s", 'a "b" \\')
    .floatField("t", 21.5)
    .timestamp(1772608509123),
);
api.close().catch((error) => {
  console.log(error.statusCode, error.code, error.message);
  process.exitCode = 1;
});

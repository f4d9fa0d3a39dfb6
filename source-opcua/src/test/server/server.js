// An OPC UA server for the tests, on loopback. Each line of standard input is an expression, which
// may use all that is defined here. Its result comes back as a line of JSON after "@@".
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const ua = require("node-opcua");
const { OpaqueStructure } = require("node-opcua-extension-object");
const { ServerSecureChannelLayer } = require("node-opcua-secure-channel");

const [port, directory] = [Number(process.argv[2]), process.argv[3]];
const { DataType, StatusCodes, VariantArrayType } = ua;
const URI = "urn:plant";

// It would wait before each refusal.
ServerSecureChannelLayer.throttleTime = 0;

let server;
let space;
let plant;
let offer = () => true;
let passwordsSeen = 0;
let requestsPastALimit = 0;

const trustList = (name) =>
  new ua.OPCUACertificateManager({
    rootFolder: path.join(directory, name),
    automaticallyAcceptUnknownCertificate: true,
    disableFileWatchers: true,
  });

// With `before`, other namespaces come first, so that the plant's gets a higher index.
async function start({ before = [], pki = "pki" } = {}) {
  const { Basic256, Basic256Sha256, Aes128_Sha256_RsaOaep, Aes256_Sha256_RsaPss, None } = ua.SecurityPolicy;
  server = new ua.OPCUAServer({
    port,
    host: "127.0.0.1",
    // A name that no client can reach, as many PLCs give.
    hostname: "plc.invalid",
    serverInfo: { applicationUri: "urn:plc", applicationName: "Test PLC" },
    securityPolicies: [None, Basic256, Basic256Sha256, Aes128_Sha256_RsaOaep, Aes256_Sha256_RsaPss],
    serverCertificateManager: trustList(pki),
    userCertificateManager: trustList("users"),
    allowAnonymousSubscriptionTransferOnUnsecuredChannel: false,
    maxConnectionsPerEndpoint: 100,
    serverCapabilities: { maxSessions: 100, minSupportedSampleRate: 0 },
    userManager: {
      isValidUser: (name, password) => ++passwordsSeen > 0 && name === "operator" && password === "s3cret",
    },
  });
  server.on("response", ({ responseHeader }) => {
    requestsPastALimit += responseHeader.serviceResult.name === "BadTooManyOperations" ? 1 : 0;
  });
  await server.initialize();
  space = server.engine.addressSpace;
  before.forEach((uri) => space.registerNamespace(uri));
  plant = space.registerNamespace(URI);
  const endpoints = server.findMatchingEndpoints.bind(server);
  server.findMatchingEndpoints = (...all) => endpoints(...all).map((one) => new ua.EndpointDescription(one)).filter(offer);
}

const listen = () => server.start();
const stop = () => server.shutdown(0);
const idOf = (name) => new ua.NodeId(ua.NodeIdType.STRING, name, plant.index);
const node = (name) => space.findNode(idOf(name));
const sessions = () => server.engine.getSessions();
const subscriptions = () => sessions().flatMap((session) => session.publishEngine.subscriptions);
const unacknowledged = () => subscriptions().flatMap((one) => one.getAvailableSequenceNumbers());
const waitingRequests = () => sessions()[0].publishEngine.pendingPublishRequestCount;
const fingerprint = () => crypto.createHash("sha256").update(server.getCertificate()).digest("hex");
const capabilities = () => server.engine.serverCapabilities;
const readPem = (file) => new crypto.X509Certificate(fs.readFileSync(file)).raw;

function folder(name) {
  if (!name) {
    return space.rootFolder.objects;
  }
  const cut = name.lastIndexOf(".");
  const names = { nodeId: idOf(name), browseName: name.slice(cut + 1) };
  return node(name) ?? plant.addFolder(folder(name.slice(0, Math.max(cut, 0))), names);
}

// The dots of a name make its folders.
function add(name, value) {
  const cut = name.lastIndexOf(".");
  plant.addVariable({
    organizedBy: folder(name.slice(0, Math.max(cut, 0))),
    nodeId: idOf(name),
    browseName: { name: name.slice(cut + 1), namespaceIndex: plant.index },
    dataType: value.dataType === DataType.Boolean ? "Boolean" : "BaseDataType",
    valueRank: -2,
    minimumSamplingInterval: 0,
  });
  node(name).checkExtensionObjectIsCorrect = () => true;
  set(name, value);
}

// A plain number is a Double. Anything else is the options of a Variant.
function set(name, value, status = "Good", time = new Date()) {
  const variant = typeof value === "number" ? { dataType: DataType.Double, value } : value;
  node(name).setValueFromSource(variant, StatusCodes[status], time);
}

function count(name, first, last) {
  for (let value = first; value <= last; value++) {
    set(name, value);
  }
}

// Queues a change of the first monitored item with exactly these times, which `set` would fill in.
function report(value, sourceTimestamp, serverTimestamp) {
  const [item] = subscriptions()[0].monitoredItems.values();
  const change = new ua.DataValue({ value: typed("Double", value), sourceTimestamp, serverTimestamp });
  item.queue.push(new ua.MonitoredItemNotification({ clientHandle: item.clientHandle, value: change }));
}

function swallowNextMessage() {
  const engine = sessions()[0].publishEngine;
  engine._send_response = () => delete engine._send_response;
}

// The next message carries these bytes in the place of its changes.
function garbleNextMessage(hex) {
  const engine = sessions()[0].publishEngine;
  engine._send_response = (subscription, response) => {
    delete engine._send_response;
    response.notificationMessage.notificationData = [opaque("i=811", Buffer.from(hex, "hex")).value];
    engine._send_response(subscription, response);
  };
}

// Numbers the next messages from here, and wraps round where the standard says.
function numberFrom(next) {
  subscriptions()[0]._sequence_number_generator = {
    future: () => next,
    next: () => [next, (next = (next % 0xffffffff) + 1)][0],
  };
}

const nested = (depth) => (depth ? array("Variant", [new ua.Variant(nested(depth - 1))]) : typed("Byte", 7));
const remove = (name) => plant.deleteNode(node(name));
const typed = (type, value) => ({ dataType: DataType[type], arrayType: VariantArrayType.Scalar, value });
const array = (type, value) => ({ dataType: DataType[type], arrayType: VariantArrayType.Array, value });

// A structure whose definition the server does not give.
function opaque(id, bytes) {
  // The server copies a structure by calling its constructor.
  class Secret extends OpaqueStructure {
    constructor() {
      super(ua.coerceNodeId(id), Buffer.from(bytes));
    }
  }
  return typed("ExtensionObject", new Secret());
}

// A structure of the server's own, whose definition a client has to read.
async function motor(fields) {
  const type = plant.createDataType({
    browseName: "Motor",
    isAbstract: false,
    subtypeOf: "Structure",
    partialDefinition: [
      { name: "Speed", dataType: ua.resolveNodeId("Float"), valueRank: -1 },
      { name: "Tag", dataType: ua.resolveNodeId("String"), valueRank: -1 },
      { name: "Phases", dataType: ua.resolveNodeId("Int16"), valueRank: 1 },
    ],
  });
  const encoding = plant.addObject({ browseName: { name: "Default Binary", namespaceIndex: 0 }, typeDefinition: "DataTypeEncodingType" });
  type.addReference({ referenceType: "HasEncoding", nodeId: encoding.nodeId });
  space.$$extraDataTypeManager = undefined;
  await ua.ensureDatatypeExtracted(space);
  return typed("ExtensionObject", space.constructExtensionObject(type, fields));
}

// Changes each of these nodes once a second, so many times.
function tick(names, rounds) {
  const nodes = names.map(node);
  let round = 0;
  const ticker = setInterval(() => {
    if (++round === rounds) {
      clearInterval(ticker);
    }
    nodes.forEach((one, index) => one.setValueFromSource(typed("Double", round + index / 8192)));
  }, 1000);
}

// Undoes what a test may have done, short of a restart.
async function reset() {
  requestsPastALimit = 0;
  offer = () => true;
  passwordsSeen = 0;
  server.serverCertificateManager.automaticallyAcceptUnknownCertificate = true;
  Object.assign(capabilities(), { maxMonitoredItemsPerSubscription: 100000, maxMonitoredItems: 100000 });
  Object.assign(capabilities().operationLimits, { maxNodesPerRead: 0, maxNodesPerBrowse: 0, maxMonitoredItemsPerCall: 0 });
  await endSessions(true);
  server.engine._orphanPublishEngine?.subscriptions.forEach((one) => one.terminate());
}

async function endSessions(withSubscriptions) {
  for (const session of sessions()) {
    await server.engine.closeSession(session.authenticationToken, withSubscriptions, "Forcing");
  }
}

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    try {
      const result = await eval(`(async () => (${line}))()`);
      console.log(`@@${JSON.stringify({ result })}`);
    } catch (error) {
      console.log(`@@${JSON.stringify({ error: error.stack })}`);
    }
  }
  process.exit(0);
})();

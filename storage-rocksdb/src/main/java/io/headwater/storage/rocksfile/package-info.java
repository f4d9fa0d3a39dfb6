/**
 * Reads RocksDB's logs, manifests and SST files without RocksDB, whose own readers stop at damage
 * or pass over it. Salvage also writes a manifest. Each reader is for one thread, and blocks.
 */
package io.headwater.storage.rocksfile;

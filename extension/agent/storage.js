// Copies an origin's localStorage, sessionStorage and IndexedDB, as JSON, and puts such a copy back.

/**
 * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} IndexCopy
 * @typedef {{name: string, keyPath: string | string[] | null, autoIncrement: boolean, indexes: IndexCopy[], records: any}} StoreCopy
 * @typedef {{name: string, version: number, stores: StoreCopy[]}} DatabaseCopy
 * @typedef {{local: Record<string, string>, session: Record<string, string>, databases: DatabaseCopy[]}} StorageCopy
 */

/** Such as a key that was made so that it cannot be exported. */
class CannotCopy extends Error {}

/** @param {ArrayBufferLike} buffer */
const toBase64 = (buffer) =>
  btoa(Array.from(unwrapped(new Uint8Array(buffer)), (byte) => String.fromCharCode(byte)).join(""));
/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;

/**
 * What JSON cannot hold becomes a list that begins with its kind.
 * @param {any} given
 * @param {unknown[]} above
 * @returns {Promise<any>}
 */
async function encodeValue(given, above = []) {
  const value = unwrapped(given);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value === "string") return value.isWellFormed() ? value : ["escaped", JSON.stringify(value)];
  if (typeof value !== "object") return [typeof value, String(value)];
  if (above.includes(value)) throw new CannotCopy("a value that contains itself");
  const each = (/** @type {Iterable<unknown>} */ items) =>
    Promise.all(Array.from(items, (item) => encodeValue(item, [...above, value])));
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === "Object") return [kind, await each(Object.entries(value))];
  if (/^(Array|Map|Set)$/.test(kind)) return [kind, await each(value)];
  if (kind === "Date") return [kind, value.getTime()];
  if (kind === "RegExp") return [kind, value.source, value.flags];
  if (kind === "ArrayBuffer") return [kind, toBase64(value)];
  if (ArrayBuffer.isView(value))
    return [kind, toBase64(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength))];
  if (kind === "Blob" || kind === "File") {
    const { type, name, lastModified } = /** @type {File} */ (value);
    return [kind, toBase64(await value.arrayBuffer()), { type, name, lastModified }];
  }
  throw new CannotCopy(`a ${kind}`);
}

/**
 * @param {any} encoded
 * @returns {any}
 */
function decodeValue(encoded) {
  if (!Array.isArray(encoded)) return encoded;
  const [kind, data, more] = encoded;
  const items = () => data.map(decodeValue);
  /** @type {Record<string, () => unknown>} */
  const makers = {
    undefined: () => undefined,
    number: () => Number(data),
    bigint: () => BigInt(data),
    escaped: () => JSON.parse(data),
    Object: () => Object.fromEntries(items()),
    Array: items,
    Map: () => new Map(items()),
    Set: () => new Set(items()),
    Date: () => new Date(data ?? NaN),
    RegExp: () => new RegExp(data, more),
    ArrayBuffer: () => fromBase64(data),
    Blob: () => new Blob([fromBase64(data)], more),
    File: () => new File([fromBase64(data)], more.name, more),
  };
  return makers[kind] ? makers[kind]() : new /** @type {any} */ (globalThis)[kind](fromBase64(data));
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBDatabase} database
 * @param {string} name
 * @returns {Promise<StoreCopy>}
 */
async function copyStore(database, name) {
  const store = database.transaction(name).objectStore(name);
  const indexes = [...store.indexNames].map((own) => {
    const { keyPath, unique, multiEntry } = store.index(own);
    return { name: own, keyPath, unique, multiEntry };
  });
  const records = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  return {
    name,
    keyPath: store.keyPath,
    autoIncrement: store.autoIncrement,
    indexes,
    records: await encodeValue(records),
  };
}

/** @returns {Promise<{copy: string} | {obstacle: string}>} The copy is JSON, and empty if nothing is stored. */
async function copyStorage() {
  const databases = [];
  for (const { name = "" } of await indexedDB.databases()) {
    const database = await resultOf(indexedDB.open(name));
    try {
      const stores = await Promise.all([...database.objectStoreNames].map((store) => copyStore(database, store)));
      databases.push({ name, version: database.version, stores });
    } catch (error) {
      if (error instanceof CannotCopy) return { obstacle: `its IndexedDB holds ${error.message}` };
      throw error;
    } finally {
      database.close();
    }
  }
  const [local, session] = [localStorage, sessionStorage].map(entriesOf);
  const copy = JSON.stringify({ local, session, databases });
  if (copy.length > MAX_MESSAGE_LENGTH / 2) return { obstacle: "it has stored over 5 MB" };
  return { copy: databases.length + localStorage.length + sessionStorage.length ? copy : "" };
}

/**
 * Its own properties leave out a key that is named as one of its methods.
 * @param {Storage} storage
 */
function entriesOf(storage) {
  const keys = Array.from({ length: storage.length }, (_, at) => storage.key(at) ?? "");
  return Object.fromEntries(keys.map((key) => [key, storage.getItem(key)]));
}

/** @param {string} copy */
async function restoreStorage(copy) {
  /** @type {StorageCopy} */
  const { local, session, databases } = JSON.parse(copy);
  sessionStorage.clear();
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session)) sessionStorage.setItem(key, value);
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name: own, keyPath, autoIncrement, indexes, records } of stores) {
        const store = opening.result.createObjectStore(own, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        const [keys, values] = decodeValue(records);
        for (const [at, value] of values.entries()) store.put(value, keyPath === null ? keys[at] : undefined);
      }
    };
    (await resultOf(opening)).close();
  }
}

/**
 * Whether the page has removed an entry of a copy, as signing out does.
 * @param {string} copy
 */
function hasLostStorage(copy) {
  /** @type {StorageCopy} */
  const { local, session } = JSON.parse(copy);
  const lacks = (/** @type {Storage} */ storage, /** @type {Record<string, string>} */ entries) =>
    Object.entries(entries).some(([key, value]) => value && !storage.getItem(key));
  return lacks(localStorage, local) || lacks(sessionStorage, session);
}

// Thrift's compact protocol, without a schema, so that a Parquet footer can be changed in a few fields and keep the rest.

const [TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 12];
const LONG_FORM = 15;

/** Bytes stand for a value that is passed on as it is. */
type Value = bigint | Uint8Array | List | Struct;
type List = Readonly<{ type: number; items: Value[] }>;
/** By field ID. */
export type Struct = Map<number, { type: number; value: Value }>;

/** The struct at the start of the bytes, and how many of them it takes. */
export function decodeStruct(bytes: Buffer): Readonly<{ fields: Struct; length: number }> {
  let at = 0;
  const take = (length: number): Uint8Array => bytes.subarray(at, (at += length));
  const varint = (): bigint => {
    const byte = bytes.readUInt8(at++);
    return byte < 0x80 ? BigInt(byte) : BigInt(byte & 0x7f) | (varint() << 7n);
  };
  const signed = (zigzag: bigint = varint()): bigint => (zigzag >> 1n) ^ -(zigzag & 1n);

  const value = (type: number): Value => {
    if (type === TRUE || type === FALSE || type === BYTE) return take(1);
    if (type === I16 || type === I32 || type === I64) return signed();
    if (type === DOUBLE) return take(8);
    if (type === BINARY) return take(Number(varint()));
    if (type === STRUCT) return struct();
    if (type !== LIST) throw new Error(`A Parquet footer has no values of Thrift type ${type}.`);
    const head = bytes.readUInt8(at++);
    const length = head >> 4 === LONG_FORM ? Number(varint()) : head >> 4;
    if (length > bytes.length - at) throw new RangeError('A Thrift list is longer than its bytes.');
    return { type: head & 15, items: Array.from({ length }, () => value(head & 15)) };
  };
  const struct = (): Struct => {
    const fields: Struct = new Map();
    for (let id = 0, head = bytes.readUInt8(at++); head !== 0; head = bytes.readUInt8(at++)) {
      const type = head & 15;
      id = head >> 4 === 0 ? Number(signed()) : id + (head >> 4);
      // A boolean field has no bytes: its value is in its type.
      fields.set(id, { type, value: type === TRUE || type === FALSE ? take(0) : value(type) });
    }
    return fields;
  };
  return { fields: struct(), length: at };
}

export function structsIn(struct: Struct, id: number): Struct[] {
  const list = struct.get(id)?.value as List;
  return list.items as Struct[];
}

export function encodeStruct(root: Struct): Buffer {
  const bytes: number[] = [];
  const varint = (number: bigint): void => {
    bytes.push(Number(number & 0x7fn) | (number < 0x80n ? 0 : 0x80));
    if (number >= 0x80n) varint(number >> 7n);
  };
  const put = (type: number, value: Value): void => {
    if (typeof value === 'bigint') varint((value << 1n) ^ (value >> 63n));
    else if (value instanceof Uint8Array) {
      if (type === BINARY) varint(BigInt(value.length));
      for (const byte of value) bytes.push(byte);
    } else if (value instanceof Map) {
      let last = 0;
      for (const [id, field] of value) {
        const isNear = id > last && id - last <= LONG_FORM;
        bytes.push((isNear ? (id - last) << 4 : 0) | field.type);
        if (!isNear) put(I16, BigInt(id));
        put(field.type, field.value);
        last = id;
      }
      bytes.push(0);
    } else {
      bytes.push((Math.min(value.items.length, LONG_FORM) << 4) | value.type);
      if (value.items.length >= LONG_FORM) varint(BigInt(value.items.length));
      for (const item of value.items) put(value.type, item);
    }
  };
  put(STRUCT, root);
  return Buffer.from(bytes);
}

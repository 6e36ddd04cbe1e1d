// The CRC-32 of zlib. Browsers have no checksum of their own that reads in pieces, or that works without TLS.

const BLOCK_BYTES = 4 * 1024 * 1024;
const TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit += 1) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

export async function crc32(blob) {
  let crc = -1;
  for (let start = 0; start < blob.size; start += BLOCK_BYTES) {
    const bytes = new Uint8Array(await blob.slice(start, start + BLOCK_BYTES).arrayBuffer());
    for (let index = 0; index < bytes.length; index += 1) crc = TABLE[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
  }
  return ~crc >>> 0;
}

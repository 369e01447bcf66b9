// Turns a source file's bytes into lines that are safe to look at.

const MAX_LINE_LENGTH = 2000;

/** In everyday Chinese, both bytes of a character are high. A stray Latin-1 letter stands alone. */
const looksLikeGbk = (bytes) => /[\xb0-\xf7][\xa1-\xfe][\xa1-\xf7][\xa1-\xfe]/.test(bytes);

function decode(characters) {
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; ++at) bytes[at] = characters.charCodeAt(at);
  for (const encoding of looksLikeGbk(characters) ? ["utf-8", "gbk"] : []) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      // The file is in another encoding.
    }
  }
  return new TextDecoder().decode(bytes);
}

/** `characters` has one for each byte. Bytes that are neither UTF-8 nor GBK become U+FFFD. */
export function decodeLines(characters) {
  const lines = decode(characters).split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Cuts an endless line, and replaces what would break a row or reorder it. */
export function printable(line) {
  const text = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
  return text.replace(/(?!\t)[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, "\ufffd");
}

// Replaces Math.random with sfc32, a small generator of good quality, started from the text of a seed.
const seedRandom = (seed) => {
  let [a, b, c, counter] = [0x9e3779b9, 0x243f6a88, 0xb7e15162, 1];
  const next = () => {
    const sum = (a + b + counter++) | 0;
    [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
    return (sum >>> 0) / 2 ** 32;
  };
  for (const digit of seed) {
    a ^= digit.charCodeAt(0);
    for (let round = 0; round < 12; round++) next();
  }
  Math.random = next;
};

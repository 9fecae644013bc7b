// Who is asked what. There is no server, so whatever people share comes from fixed seeds.

function shuffled(values, random = Math.random) {
  const order = [...values];
  for (let i = order.length - 1; i > 0; i--) {
    const j = Math.floor(random() * (i + 1));
    [order[i], order[j]] = [order[j], order[i]];
  }
  return order;
}

// Numbers from 0 to 1 that are the same in every browser: a counter, with its bits mixed.
function seeded(seed) {
  const mixed = (n) => {
    for (let round = 0; round < 2; round++) n = Math.imul(n ^ (n >>> 16), 0x45d9f3b);
    return (n ^ (n >>> 16)) >>> 0;
  };
  let counter = mixed(seed);
  return () => mixed((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

const commonDivisor = (a, b) => (b ? commonDivisor(b, a % b) : a);

// After so many lists, every pair has been dealt equally often.
const listsInRound = (pairs, each) => pairs.length / commonDivisor(pairs.length, each);

// Each list goes on round the pairs from where the last one stopped. Each round has its own
// order, so that the same pairs do not always go to one person.
function listOfPairs(pairs, each, number) {
  const lists = listsInRound(pairs, each);
  const round = Math.floor((number - 1) / lists);
  const order = shuffled(pairs, seeded(round));
  const start = (number - 1 - round * lists) * each;
  return Array.from({ length: each }, (_, i) => order[(start + i) % order.length]);
}

// Some triplets, filled up with others to a count. A target comes first.
function withTriplets(triplets, count, items, hasTarget, random) {
  const rising = (places) => [...places].sort((a, b) => a - b);
  const drawn = new Map(triplets.map((triplet) => [`${triplet}`, triplet]));
  while (drawn.size < count) {
    const three = [0, 1, 2].map(() => Math.floor(random() * items));
    const triplet = hasTarget ? [three[0], ...rising(three.slice(1))] : rising(three);
    if (new Set(three).size === 3) drawn.set(`${triplet}`, triplet);
  }
  return [...drawn.values()];
}

// One person's triplets: some from the pool that all share, and the rest from anywhere.
function ownTriplets({ trials, repeated, pool }, items, hasTarget) {
  const shared = shuffled(withTriplets([], pool, items, hasTarget, seeded(1))).slice(0, repeated);
  return withTriplets(shared, trials, items, hasTarget, Math.random);
}

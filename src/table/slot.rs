//! A table slot: a short word with its count, or a long word's hash with its address in the arena.

use std::hash::{BuildHasher, Hasher};

use bytemuck::{Pod, Zeroable};
use foldhash::quality::RandomState;

use super::arena::Arena;

/// A key holds a word of up to so many bytes whole.
pub const SHORT: usize = 15;

/// A key with this tag holds the first bytes of a longer word.
const LONG_TAG: u8 = SHORT as u8 + 2;

/// A key with this tag holds a longer word's hash. The tag differs so that no text can be taken for a
/// hash.
const HASH_TAG: u8 = LONG_TAG + 1;

/// A key is 15 bytes, padded with zeros, and a tag. The tag is the length plus one, so that only a free
/// slot is all zeros. Read as big-endian numbers, keys are in the byte order of their words.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Key(pub [u64; 2]);

/// For each length, this has the bits to keep of 16 loaded bytes, and the tag to add.
static SHAPES: [[u64; 3]; SHORT + 2] = {
    let mut shapes = [[0; 3]; SHORT + 2];
    let mut len = 0;
    while len < shapes.len() {
        let kept = (1u128 << (8 * if len < SHORT { len } else { SHORT })) - 1;
        let tag = (len as u64 + 1) << 56;
        shapes[len] = [
            (kept as u64).to_le(),
            ((kept >> 64) as u64).to_le(),
            tag.to_le(),
        ];
        len += 1;
    }
    shapes
};

impl Key {
    /// Returns the key of the `len` bytes at the start of `padded`, or of a long word's first bytes.
    #[inline(always)]
    pub fn load(padded: &[u8], len: usize) -> Self {
        let [low, high]: [u64; 2] = bytemuck::pod_read_unaligned(&padded[..16]);
        let [keep_low, keep_high, tag] = SHAPES[len.min(SHORT + 1)];
        Self([low & keep_low, high & keep_high | tag])
    }

    /// Returns the same key for a word without padding.
    #[inline(always)]
    pub fn of(word: &[u8]) -> Self {
        let len = word.len();
        // The loads overlap, because a copy into a zeroed buffer would stall the load that follows it.
        let byte = |at: usize| u128::from(word[at]) << (8 * at);
        let four = |at: usize| {
            let bytes: u32 = bytemuck::pod_read_unaligned(&word[at..at + 4]);
            u128::from(u32::from_le(bytes)) << (8 * at)
        };
        let bytes = match len {
            0 => 0,
            1..4 => byte(0) | byte(len / 2) | byte(len - 1),
            4..=SHORT => four(0) | four(len / 8 * 4) | four(len - 4 - len / 8 * 4) | four(len - 4),
            _ => return Self::load(word, len),
        };
        Self::load(&bytes.to_le_bytes(), len)
    }

    /// Returns the key that a word is searched by: the word itself, or the hash of a long one.
    #[inline(always)]
    pub fn of_any(word: &[u8], hasher: &RandomState) -> Self {
        if word.len() <= SHORT {
            return Self::of(word);
        }
        let mut hasher = hasher.build_hasher();
        hasher.write(word);
        Self([hasher.finish(), (u64::from(HASH_TAG) << 56).to_le()])
    }

    #[inline(always)]
    pub fn hash(self, seed: u64) -> u32 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let product = u128::from(self.0[0] ^ seed) * u128::from(self.0[1] ^ seed.wrapping_mul(ODD));
        ((product as u64 ^ (product >> 64) as u64).wrapping_mul(ODD) >> 32) as u32
    }

    #[inline(always)]
    fn tag(self) -> u8 {
        self.0[1].to_ne_bytes()[7]
    }

    /// Compares as `==` does, but without a branch.
    #[inline(always)]
    pub fn is_same(self, Self([low, high]): Self) -> bool {
        (self.0[0] ^ low) | (self.0[1] ^ high) == 0
    }

    pub fn is_free(self) -> bool {
        self.0[1] == 0
    }

    pub fn is_short(self) -> bool {
        (1..LONG_TAG).contains(&self.tag())
    }

    pub fn is_long(self) -> bool {
        self.tag() >= LONG_TAG
    }

    #[inline(always)]
    pub fn order(self) -> u128 {
        u128::from_be_bytes(bytemuck::cast(self))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    pub key: Key,
    /// This is the count of a short word, or the address of a long one in the arena.
    pub value: u64,
}

impl Slot {
    /// Whether this short word is so much commoner that it should have the slot that is looked at
    /// first. Swapping keeps both reachable, since every slot between the two is taken.
    #[inline(always)]
    pub fn deserves_place_of(self, home: Self) -> bool {
        // A long word gains nothing from its home slot.
        self.value / 2 > std::hint::select_unpredictable(home.key.is_long(), 8, home.value)
    }

    #[inline]
    pub fn entry<'a>(&'a self, arena: &'a Arena) -> (&'a [u8], u64) {
        if self.key.is_long() {
            return arena.get(self.value);
        }
        let len = usize::from(self.key.tag() - 1);
        (&bytemuck::bytes_of(&self.key)[..len], self.value)
    }
}

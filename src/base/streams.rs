//! Keyed random streams. Their output must never change, because stored games are replayed from it.

use std::convert::Infallible;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng, TryRng};
use sha2::{Digest, Sha256};

/// A seeded xoshiro256++ generator, the same in every release and on every machine.
///
/// It is a generator of `rand` 0.10 too, so that crate's distributions work with it.
///
/// ```
/// use rand::RngExt;
///
/// let mut rng = maze_lab::Rng::from_seed(7);
/// assert!(rng.below(6) < 6);
/// assert!((-1.0..1.0).contains(&rng.random_range(-1.0..1.0)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng(Xoshiro256PlusPlus);

impl Rng {
    /// Grows the generator's state from one number, by SplitMix64.
    #[inline]
    pub fn from_seed(seed: u64) -> Self {
        const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
        Self::from_state([1, 2, 3, 4].map(|step| mix(seed.wrapping_add(GOLDEN_GAMMA.wrapping_mul(step)))))
    }

    #[inline]
    pub(crate) fn from_state(words: [u64; 4]) -> Self {
        Self(Xoshiro256PlusPlus::from_seed(bytemuck::cast(words.map(u64::to_le))))
    }

    #[inline]
    pub(crate) fn state(&self) -> [u64; 4] {
        bytemuck::cast::<_, [u64; 4]>(self.0.state()).map(u64::from_le)
    }

    /// The next 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 to `count - 1`, uniform to within `count / 2^64`; 0 if `count` is 0.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

pub(crate) fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    for last in 1..items.len() {
        items.swap(last, rng.below(last + 1));
    }
}

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
#[inline]
pub(crate) const fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// A family of independent random streams, one for each number.
///
/// Each family has its own SHA-256 key, so a bot that knows its `LAB_SEED` learns nothing of the dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Streams([u64; 4]);

impl Streams {
    pub fn new(purpose: &str, seed: u64, settings: &str) -> Self {
        let digest: [u8; 32] = Sha256::digest(format!("maze-lab\n{purpose}\n{seed}\n{settings}")).into();
        Self(bytemuck::cast::<_, [u64; 4]>(digest).map(u64::from_le))
    }

    #[inline]
    fn state(&self, number: u64) -> [u64; 4] {
        let spread = mix(number);
        self.0.map(|word| mix(word.wrapping_add(spread)))
    }

    #[inline]
    pub fn stream(&self, number: u64) -> Rng {
        Rng::from_state(self.state(number))
    }

    /// Returns one seed in place of a whole stream. Different numbers give different seeds.
    #[inline]
    pub fn seed(&self, number: u64) -> u64 {
        self.state(number)[0]
    }
}

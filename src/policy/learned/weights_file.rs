//! The bytes of a weights file.
//!
//! All numbers are little-endian. After `MAGIC` come the format (u32), the number of networks (u32) and the networks,
//! and last the XXH3-64 of all that.
//!
//! In format 1, a network is its largest size (u32), its dense layers (f32s) and its rows. A row is the byte 0 if all
//! its weights are 0, and otherwise the byte 1 and an i16 for each of 32 units.
//!
//! In format 2, it is its largest size, its greatest density in percent and its length (u32s), and that many bytes of
//! DEFLATE. Those hold its number of groups (u32), its dense layers and its rows. A row is a shift (u8), and unless that
//! is `BLANK`, each weight shifted right by so many bits: an i8, or `ESCAPE` and an i16.

use miniz_oxide::{deflate, inflate};
use xxhash_rust::xxh3::xxh3_64;

use super::bands::Scope;
use super::features::ROWS_OF_FORMAT_1;
use super::network::{GROUP, Group, MOST_GROUPS, Network, SECOND};
use crate::base::error::{Error, Result};
use crate::maze::MAX_SIZE;
use crate::policy::LARGEST_FILE;

const MAGIC: &[u8] = b"maze-lab weights\n";
const FORMAT: u32 = 2;
/// One group, the second layer's bias and outputs, and the logarithm's bias.
const DENSE_BYTES_OF_FORMAT_1: usize = size_of::<Group>() + (3 * SECOND + 1) * size_of::<f32>();
/// The number of networks is limited, since each takes megabytes once it is unpacked.
const MOST_NETWORKS: usize = 40;
/// The shift that marks a row whose weights are all 0. No weights follow it.
const BLANK: u8 = 16;
/// The byte which says that the weight follows as an i16.
const ESCAPE: i8 = i8::MIN;
const EVERY_BOARD: Scope = Scope { largest_size: MAX_SIZE, densest: 100 };

/// A network's bytes from the file, not yet decoded. `unpack` turns them into a `Network`.
pub(super) struct Stored {
    pub scope: Scope,
    format: usize,
    bytes: Vec<u8>,
}

impl Stored {
    pub fn unpack(&self) -> Result<Network> {
        let network = match self.format {
            1 => Bytes(&self.bytes).network_of_format_1(),
            _ => inflate::decompress_to_vec_with_limit(&self.bytes, LARGEST_FILE as usize)
                .ok()
                .and_then(|bytes| Bytes(&bytes).network()),
        };
        network.ok_or_else(damaged)
    }
}

fn damaged() -> Error {
    Error::input("these weights are damaged or cut off; copy the file again, or train anew")
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Stored>> {
    let Some(after_magic) = bytes.strip_prefix(MAGIC) else {
        return Err(Error::input("this is not a weights file; `lab train` writes one"));
    };
    if let Some(format) = Bytes(after_magic).take_u32().filter(|&format| format > FORMAT as usize) {
        return Err(Error::input(format!(
            "these weights have format {format}, and this lab reads up to {FORMAT}; upgrade the lab"
        )));
    }
    let whole = bytes.split_last_chunk().filter(|(content, sum)| xxh3_64(content) == u64::from_le_bytes(**sum));
    whole.and_then(|(content, _)| Bytes(content.get(MAGIC.len()..)?).networks()).ok_or_else(damaged)
}

/// Returns the bytes of a weights file that holds these networks. The last of them must serve every board.
pub(crate) fn write(networks: &[(Scope, Network)]) -> Vec<u8> {
    let mut bytes = [MAGIC, &FORMAT.to_le_bytes(), &(networks.len() as u32).to_le_bytes()].concat();
    for (scope, network) in networks {
        let packed = deflate::compress_to_vec(&bytes_of(network), 6);
        bytes.extend(
            [scope.largest_size, scope.densest, packed.len()]
                .into_iter()
                .flat_map(|number| (number as u32).to_le_bytes()),
        );
        bytes.extend(packed);
    }
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn bytes_of(network: &Network) -> Vec<u8> {
    let mut bytes = (network.groups() as u32).to_le_bytes().to_vec();
    bytes.extend(network.dense_layers.clone().parts().into_iter().flatten().flat_map(|number| number.to_le_bytes()));
    for row in network.rows() {
        let weights = || row.iter().flat_map(|embedding| embedding.0);
        let shift = weights().fold(0, |bits, weight| bits | weight).trailing_zeros() as u8;
        bytes.push(shift);
        if shift == BLANK {
            continue;
        }
        for weight in weights().map(|weight| weight >> shift) {
            let small = i8::try_from(weight).unwrap_or(ESCAPE);
            bytes.extend(small.to_le_bytes());
            if small == ESCAPE {
                bytes.extend(weight.to_le_bytes());
            }
        }
    }
    bytes
}

/// The bytes that are left to read. Every method gives `None` if they are malformed.
struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn take<const LENGTH: usize>(&mut self) -> Option<[u8; LENGTH]> {
        self.0.split_off(..LENGTH)?.try_into().ok()
    }

    fn take_u32(&mut self) -> Option<usize> {
        self.take().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    /// Overwrites every number in `parts` with the next f32, which must be finite.
    fn fill_with_floats(&mut self, parts: Vec<&mut [f32]>) -> Option<()> {
        for number in parts.into_iter().flatten() {
            *number = self.take().map(f32::from_le_bytes).filter(|number| number.is_finite())?;
        }
        Some(())
    }

    fn networks(&mut self) -> Option<Vec<Stored>> {
        let format = self.take_u32().filter(|&format| format >= 1)?;
        let count = self.take_u32().filter(|&count| count <= MOST_NETWORKS)?;
        let networks: Vec<Stored> = (0..count).map(|_| self.stored(format)).collect::<Option<_>>()?;
        (self.0.is_empty() && networks.last()?.scope == EVERY_BOARD).then_some(networks)
    }

    fn stored(&mut self, format: usize) -> Option<Stored> {
        let largest_size = self.take_u32()?;
        let (densest, length) = match format {
            1 => (100, Bytes(self.0).length_in_format_1()?),
            _ => (self.take_u32()?, self.take_u32()?),
        };
        Some(Stored { scope: Scope { largest_size, densest }, format, bytes: self.0.split_off(..length)?.to_vec() })
    }

    fn length_in_format_1(&self) -> Option<usize> {
        let row = |at: usize| Some(if *self.0.get(at)? == 0 { 1 } else { 1 + GROUP * size_of::<i16>() });
        (0..ROWS_OF_FORMAT_1).try_fold(DENSE_BYTES_OF_FORMAT_1, |at, _| Some(at + row(at)?))
    }

    fn network_of_format_1(&mut self) -> Option<Network> {
        let mut network = Network::blank(1);
        let mut parts = network.dense_layers.parts();
        parts.pop();
        self.fill_with_floats(parts)?;
        for row in network.rows_mut().take(ROWS_OF_FORMAT_1) {
            if self.take()? != [0] {
                for weight in &mut row[0].0 {
                    *weight = i16::from_le_bytes(self.take()?);
                }
            }
        }
        Some(network)
    }

    fn network(&mut self) -> Option<Network> {
        let mut network = Network::blank(self.take_u32().filter(|groups| (1..=MOST_GROUPS).contains(groups))?);
        self.fill_with_floats(network.dense_layers.parts())?;
        for row in network.rows_mut() {
            let [shift] = self.take().filter(|&[shift]| shift <= BLANK)?;
            if shift == BLANK {
                continue;
            }
            for weight in row.iter_mut().flat_map(|embedding| &mut embedding.0) {
                let small = i8::from_le_bytes(self.take()?);
                *weight = if small == ESCAPE { i16::from_le_bytes(self.take()?) } else { small.into() } << shift;
            }
        }
        self.0.is_empty().then_some(network)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::policy::learned::Weights;

    const BUILT_IN: &[u8] = include_bytes!("revision-2.weights");

    #[test]
    fn the_built_in_weights_are_whole_and_small() {
        assert!(Weights::from_bytes(BUILT_IN).is_ok());
        assert!(BUILT_IN.len() < 6_000_000);
    }

    #[test]
    fn a_network_is_read_as_it_was_written() {
        let mut extreme = Network::blank(MOST_GROUPS);
        let weights = [[i16::MIN, 0], [i16::MAX, -1], [-128, 127], [-256, 256], [-129, 128]];
        for (row, weights) in extreme.rows_mut().zip(weights) {
            row[1].0[..2].copy_from_slice(&weights);
        }
        let [old, new] = [&Weights::of_format_1(), &*Weights::built_in()].map(|weights| weights.network(0).clone());
        for network in [old, new, extreme] {
            let networks = [(EVERY_BOARD, network)];
            assert!(read(&write(&networks)).unwrap()[0].unpack().unwrap() == networks[0].1);
        }
    }

    fn spoiled(mut bytes: Vec<u8>, edits: &[(usize, usize, Option<u8>)]) -> Vec<u8> {
        for &(at, cut, put) in edits {
            let at = at % (bytes.len() - cut);
            bytes.splice(at..at + cut, put);
        }
        bytes
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), cases: 96, failure_persistence: None, ..Default::default()
        })]

        /// The checksum and the compression are made to fit, so that the faults reach the readers behind them.
        #[test]
        fn spoiled_weights_serve_every_board_or_are_refused(
            edits in prop::collection::vec((prop_oneof![0..40usize, 0..40_000usize], 0..3usize, any::<Option<u8>>()), 1..4),
        ) {
            let numbers = |numbers: &[usize]| numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect::<Vec<u8>>();
            let old = [MAGIC, &numbers(&[1, 1, MAX_SIZE]), &[0; DENSE_BYTES_OF_FORMAT_1 + ROWS_OF_FORMAT_1]].concat();
            let new = |network: &[u8]| {
                let packed = deflate::compress_to_vec(network, 1);
                [MAGIC, &numbers(&[2, 1, MAX_SIZE, 100, packed.len()]), &packed].concat()
            };
            static BLANK_NETWORK: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| bytes_of(&Network::blank(1)));
            let blank = &*BLANK_NETWORK;
            for mut bytes in [spoiled(old, &edits), spoiled(new(blank), &edits), new(&spoiled(blank.clone(), &edits))] {
                bytes.extend(xxh3_64(&bytes).to_le_bytes());
                match Weights::from_bytes(&bytes) {
                    Ok(weights) => prop_assert_eq!(weights.network(weights.index_for(EVERY_BOARD)).groups(), 1),
                    Err(error) => prop_assert_eq!(error.kind(), crate::ErrorKind::Input),
                }
            }
        }
    }
}

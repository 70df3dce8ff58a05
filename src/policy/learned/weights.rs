//! Weights: a network for each band of boards.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use super::bands::Scope;
use super::network::Network;
use super::weights_file::{self, Stored};
use crate::base::error::{Error, Result};
use crate::maze::Maze;
use crate::policy::LARGEST_FILE;

pub(crate) struct Weights {
    /// The last network serves every board. Unpacking takes a while, so a built-in network is unpacked on first use.
    networks: Vec<(Stored, OnceLock<Network>)>,
}

impl Weights {
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            Arc::new(
                Weights::still_packed(include_bytes!("revision-2.weights")).expect("the built-in weights are whole"),
            )
        });
        Arc::clone(&BUILT_IN)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(LARGEST_FILE).read_to_end(&mut bytes));
        read.map_err(|cause| {
            Error::input(format!("cannot read the weights {}: {cause}; check the path", path.display()))
        })?;
        Self::from_bytes(&bytes).map_err(|error| error.within(path.display()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut weights = Self::still_packed(bytes)?;
        for (stored, network) in &mut weights.networks {
            *network = stored.unpack()?.into();
        }
        Ok(weights)
    }

    fn still_packed(bytes: &[u8]) -> Result<Self> {
        let networks = weights_file::read(bytes)?;
        Ok(Self { networks: networks.into_iter().map(|stored| (stored, OnceLock::new())).collect() })
    }

    /// Gives the index of the network that plays a game from this start.
    pub fn index_for_game(&self, start: &Maze) -> usize {
        let densest = (100 * start.board().blocks()).div_ceil(start.size().pow(2));
        self.index_for(Scope { largest_size: start.size(), densest })
    }

    /// Gives the index of the first network that serves all these boards.
    pub(super) fn index_for(&self, boards: Scope) -> usize {
        let serves = |scope: Scope| boards.largest_size <= scope.largest_size && boards.densest <= scope.densest;
        self.networks.iter().position(|(stored, _)| serves(stored.scope)).expect("the last network serves every board")
    }

    pub fn network(&self, index: usize) -> &Network {
        let (stored, network) = &self.networks[index];
        network.get_or_init(|| stored.unpack().expect("the built-in weights are whole"))
    }
}

#[cfg(test)]
impl Weights {
    /// A small file that the first release wrote.
    pub(super) fn of_format_1() -> Self {
        Self::from_bytes(include_bytes!("../../../tests/fixtures/pruned.v1.weights")).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::maze::{Board, Cell};

    #[test]
    fn a_game_gets_the_network_for_its_size_and_its_blocks() {
        let start = |size: usize, blocks: usize| {
            let board =
                Board::from_fn(size, |cell| (1..=blocks).contains(&((cell.row() - 1) * size + cell.column() - 1)));
            Maze::new(board, Cell::new(1, 1), Cell::new(2, 2))
        };
        let starts = [(5, 24), (6, 0), (14, 195), (20, 16), (20, 17), (20, 132), (20, 133), (40, 1200), (40, 1599)];
        let indices = starts.map(|(size, blocks)| Weights::built_in().index_for_game(&start(size, blocks)));
        assert_eq!(indices, [0, 1, 2, 3, 4, 4, 5, 5, 6]);
    }
}

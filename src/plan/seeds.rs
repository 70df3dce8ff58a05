//! What the games of seeded programs are made of: a seed each, and perhaps an input file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::base::hashed_files::HashedFiles;
use crate::base::streams::{Streams, shuffle};
use crate::base::text::{grouped, quoted};

/// The most games of a suite. A run keeps every score in memory.
pub(super) const MOST_GAMES: u64 = 10_000_000;
const MOST_FILES: usize = 100_000;
/// Seeds fit the signed 32-bit integer of any language.
const SEED_BITS: u32 = 31;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Seeds {
    /// The lab draws a seed for each game.
    Drawn,
    /// The same, and each game has an input file.
    Inputs(Inputs),
    /// The scores were imported, with these names for their seeds.
    Imported(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inputs {
    /// The file or the folder, as the experiment names it.
    pub path: String,
    /// It is 1 or 2 if the `files` are only every other one, from the first or from the second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub half: Option<u64>,
    /// Each file's path from the experiment's folder, and the start of its SHA-256, in the order of their names.
    pub files: Vec<(String, String)>,
}

impl Inputs {
    /// Lists the file itself, or a folder's files. It fails with the problem and its remedy.
    pub(super) fn read(folder: &Path, path: &str) -> Result<Self, String> {
        let unreadable = |path: &str, cause| {
            format!("cannot read {}: {cause}; name a folder of input files, from the experiment's folder", quoted(path))
        };
        let mut names = Vec::new();
        if folder.join(path).is_file() {
            names.push(path.to_owned());
        } else {
            for entry in std::fs::read_dir(folder.join(path)).map_err(|cause| unreadable(path, cause))? {
                let entry = entry.map_err(|cause| unreadable(path, cause))?;
                let name = entry.file_name().into_string().ok().filter(|name| !name.contains(char::is_control));
                let name =
                    name.ok_or_else(|| format!("the name of {:?} is not plain text; rename it", entry.path()))?;
                // Hidden files are what editors and archivers leave behind.
                if !name.starts_with('.') && entry.path().is_file() {
                    names.push(format!("{}/{name}", path.trim_end_matches('/')));
                }
                if names.len() > MOST_FILES {
                    let limit = grouped(MOST_FILES as u64);
                    return Err(format!("{} has more than the limit of {limit} files; move some out", quoted(path)));
                }
            }
        }
        if names.is_empty() {
            return Err(format!("{} has no files; generate the inputs first", quoted(path)));
        }
        names.sort();
        let hashed =
            |name: String| Ok((name.clone(), hash(&folder.join(&name)).map_err(|cause| unreadable(&name, cause))?));
        Ok(Self {
            path: path.to_owned(),
            half: None,
            files: names.into_iter().map(hashed).collect::<Result<_, String>>()?,
        })
    }

    /// Every other file, from the first or from the second. The halves are alike even if the files are sorted by size.
    pub fn half(&self, half: u64) -> Self {
        let files = self.files.iter().skip(half as usize - 1).step_by(2).cloned().collect();
        Self { path: self.path.clone(), half: Some(half), files }
    }

    /// The first file that is gone, or no longer as it was listed.
    pub fn changed(&self, folder: &Path) -> Option<&str> {
        let has_changed =
            |(name, listed): &&(String, String)| !hash(&folder.join(name)).is_ok_and(|now| now == *listed);
        self.files.iter().find(has_changed).map(|(name, _)| name.as_str())
    }
}

fn hash(file: &Path) -> std::io::Result<String> {
    HashedFiles::hash(file).map(|hash| hash[..16].to_owned())
}

impl Seeds {
    pub fn inputs(&self) -> Option<&Inputs> {
        if let Self::Inputs(inputs) = self { Some(inputs) } else { None }
    }

    /// How many games there are to play, if each input file is played so many times.
    pub(super) fn most_games(&self, repeats: u64) -> Option<u64> {
        match self {
            Self::Drawn => None,
            Self::Inputs(inputs) => Some(repeats.saturating_mul(inputs.files.len() as u64)),
            Self::Imported(names) => Some(names.len() as u64),
        }
    }

    /// A text that is the same only for the same files, or the same imported seeds.
    pub(super) fn key(&self) -> String {
        let mut parts = match self {
            Self::Drawn => Vec::new(),
            Self::Inputs(inputs) => inputs.files.iter().map(|(_, hash)| hash).collect(),
            Self::Imported(names) => names.iter().collect(),
        };
        parts.sort();
        let mut hash = Xxh3::new();
        for part in parts {
            hash.update(part.as_bytes());
            hash.update(b"\n");
        }
        format!("seeds {:016x}", hash.digest())
    }
}

/// Gives each game of a suite its seed and its input.
pub(crate) struct Seeder {
    seeds: Seeds,
    repeats: u64,
    keys: [u32; 4],
    /// The order in which the input files are played.
    order: Vec<usize>,
}

impl Seeder {
    pub(super) fn new(seed: u64, seeds: &Seeds, repeats: u64) -> Self {
        let mut rng = Streams::new("seeds", seed, &seeds.key()).stream(0);
        let keys = [(); 4].map(|()| rng.bits() as u32);
        let mut order = Vec::from_iter(0..seeds.inputs().map_or(0, |inputs| inputs.files.len()));
        shuffle(&mut order, &mut rng);
        Self { seeds: seeds.clone(), repeats, keys, order }
    }

    /// Every step can be undone, so different games have different seeds.
    pub fn seed(&self, game: u64) -> u64 {
        const MASK: u32 = (1 << SEED_BITS) - 1;
        const ODD_MULTIPLIER: u32 = 0x2c1b_3c6d;
        let step = |word: u32, key: &u32| {
            let word = word.wrapping_add(*key).wrapping_mul(ODD_MULTIPLIER) & MASK;
            word ^ (word >> 15)
        };
        self.keys.iter().fold(game as u32 & MASK, step).into()
    }

    /// The seed as `games.csv` has it.
    pub fn seed_in_words(&self, game: u64) -> String {
        match &self.seeds {
            Seeds::Imported(names) => names.get(game as usize).cloned().unwrap_or_default(),
            _ => self.seed(game).to_string(),
        }
    }

    /// The path of a game's input file. A search may have more games than files, and goes through them again.
    pub fn input(&self, game: u64) -> Option<&str> {
        let files = &self.seeds.inputs()?.files;
        Some(&files[self.order[(game / self.repeats) as usize % files.len()]].0)
    }
}

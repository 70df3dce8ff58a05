//! Copies of a policy's files, from which it plays once the originals have changed.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use super::PolicySpec;
use crate::base::fs::is_same_place;
use crate::base::hashed_files::HashedFiles;
use crate::policy::Value;

/// One of the files that a policy plays from.
pub(crate) struct KeptFile<'a> {
    /// What the experiment calls it.
    word: &'a str,
    pub hash: &'a str,
    pub original: PathBuf,
    pub copy: PathBuf,
    /// Whether its path is absolute and outside the experiment's folder, is looked up in `PATH`, or is a link to an
    /// interpreter, which only works where it is.
    is_outside: bool,
}

impl KeptFile<'_> {
    fn is_unchanged(&self) -> bool {
        HashedFiles::has_hash(&self.original, self.hash)
    }

    fn stays_original(&self) -> bool {
        self.is_outside && self.is_unchanged()
    }
}

impl PolicySpec {
    /// Lists the policy's files, each with the place of its copy in the folder `kept`.
    pub fn copies<'a>(&'a self, kept: &Path) -> Vec<KeptFile<'a>> {
        let program = self.bot.as_ref().map(|bot| bot.command[0].as_str());
        let folder = self.folder_within(kept);
        let named = self.hashes.iter().map(|(word, hash)| {
            let original = Path::new(&self.folder).join(word);
            let is_outside =
                levels_up(self.relative(word)).is_none() || (program == Some(word) && original.is_symlink());
            (word.as_str(), hash.as_str(), original, is_outside)
        });
        let found = program.zip(self.found_program()).map(|(word, (original, hash))| (word, hash, original, true));
        let place = |(word, hash, original, is_outside): (&'a str, &'a str, PathBuf, bool)| {
            let copy = if is_outside {
                let name = original.file_name().unwrap_or_default();
                kept.join(".outside").join(hash.get(..12).unwrap_or_default()).join(name)
            } else {
                folder.join(self.relative(word))
            };
            KeptFile { word, hash, original, copy, is_outside }
        };
        named.chain(found).map(place).collect()
    }

    /// The folder in `kept` that replaces the experiment's folder. It is nested so deep that no `..` leads out of
    /// `kept`.
    pub fn folder_within(&self, kept: &Path) -> PathBuf {
        let depth = self.hashes.keys().filter_map(|word| levels_up(self.relative(word))).max().unwrap_or(0);
        (0..depth).fold(kept.to_owned(), |folder, _| folder.join("_"))
    }

    /// Makes an absolute path inside the experiment's folder relative to that folder. Other paths are unchanged.
    fn relative<'a>(&self, word: &'a str) -> &'a Path {
        let path = Path::new(word);
        let folder = Path::new(&self.folder);
        let is_folder = |above: &&Path| above.is_absolute() && (*above == folder || is_same_place(above, folder));
        path.ancestors().skip(1).find(is_folder).and_then(|above| path.strip_prefix(above).ok()).unwrap_or(path)
    }

    /// The same policy with its paths pointing at the copies. It is `None` if a copy is missing or has changed, or if
    /// the bot might still read an edited original.
    fn on_copies(&self) -> Option<Self> {
        let kept = self.kept.as_ref()?;
        let files = self.copies(kept);
        if self.may_read_an_edited_file(&files) {
            return None;
        }
        let folder = self.folder_within(kept).to_string_lossy().into_owned();
        let mut spec = Self { folder, kept: None, executable: None, ..self.clone() };
        for file in files.into_iter().filter(|file| file.is_outside || Path::new(file.word).is_absolute()) {
            let path = if file.stays_original() { file.original } else { file.copy };
            let path = path.to_string_lossy().into_owned();
            let texts = spec
                .parameters
                .values_mut()
                .filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None });
            let words = spec.bot.iter_mut().flat_map(|bot| &mut bot.command).chain(texts);
            let mut is_named = false;
            for word in words.filter(|word| *word == file.word) {
                word.clone_from(&path);
                is_named = true;
            }
            // If no argument or parameter names an outside file, the policy still reads the original, so its hash stays
            // under the original's path.
            if is_named || !file.is_outside {
                spec.hashes.remove(file.word);
                spec.hashes.insert(path, file.hash.to_owned());
            }
        }
        spec.files().changed().is_none().then_some(spec)
    }

    /// Whether a file has been edited, and the bot might read that instead of its copy. For example, an unchanged
    /// script outside the experiment's folder runs where it is, and may import the edited file.
    fn may_read_an_edited_file(&self, files: &[KeptFile]) -> bool {
        let is_edited = |file: &&KeptFile| self.hashes.contains_key(file.word) && !file.is_unchanged();
        let edited = Vec::from_iter(files.iter().filter(is_edited));
        if self.bot.is_none() || edited.is_empty() {
            return false;
        }
        // An interpreter runs from its original place. It is assumed to read only files in or below its own folder.
        let lies_beside_an_edit = |file: &KeptFile| {
            let real = file.original.canonicalize().unwrap_or_default();
            let is_below =
                |edit: &&KeptFile, place: &Path| edit.original.ancestors().any(|above| is_same_place(above, place));
            real.parent().is_some_and(|place| edited.iter().any(|edit| is_below(edit, place)))
        };
        let is_redirected = |word: &str| files.iter().any(|file| file.word == word && !file.is_unchanged());
        self.arguments_bypassing_copies().any(|word| !is_redirected(word))
            || files.iter().filter(|file| file.stays_original()).any(lies_beside_an_edit)
    }

    /// The bot's arguments that do not lead to a copy: files outside the experiment's folder, and absolute paths to
    /// things inside it that were not copied.
    fn arguments_bypassing_copies(&self) -> impl Iterator<Item = &String> {
        self.arguments().iter().filter(|word| {
            if self.hashes.contains_key(*word) {
                levels_up(self.relative(word)).is_none()
            } else {
                word.contains(&self.folder) && !self.outputs.contains(*word)
            }
        })
    }

    pub(super) fn plays_from_copies(&self) -> bool {
        matches!(self.playable(), Cow::Owned(_))
    }

    /// The policy as it should be played: from its original files while they are unchanged, and otherwise from the
    /// copies. Originals are preferred because the bot may need files beside them that `files` does not list.
    pub fn playable(&self) -> Cow<'_, Self> {
        let has_changed = self.kept.is_some() && self.originals().changed().is_some();
        if has_changed && let Some(copy) = self.on_copies() { Cow::Owned(copy) } else { Cow::Borrowed(self) }
    }
}

/// How many folders up a relative path goes at most.
fn levels_up(path: &Path) -> Option<usize> {
    let (mut height, mut most) = (0, 0);
    for part in path.components() {
        height += match part {
            Component::ParentDir => 1,
            Component::CurDir => 0,
            Component::Normal(_) => -1,
            Component::RootDir | Component::Prefix(_) => return None,
        };
        most = most.max(height);
    }
    Some(most as usize)
}

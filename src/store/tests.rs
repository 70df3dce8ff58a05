use std::path::Path;

use tempfile::TempDir;

use super::files::CHECKPOINT;
use super::{Checkpoint, FolderLock, Inventory, Manifest, Writer};
use crate::base::fs;
use crate::base::outcome::Outcome;
use crate::base::text::Text;
use crate::engine::{Sink, SuiteContext};
use crate::maze::Played;
use crate::plan::{Plan, Shard, SuiteId};
use crate::policy::Registry;

#[test]
fn a_save_that_fails_after_its_file_is_in_place_keeps_the_rows_that_it_counts() {
    let (folder, registry) = (TempDir::new().unwrap(), Registry::built_in());
    let text = Text::new("x.toml", "games = 5\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'".to_owned());
    let manifest = Manifest::new(Plan::parse(&text, Path::new(""), &registry).unwrap(), None);
    let (folder, plan, lock) = (folder.path(), &manifest.experiment, FolderLock::take(folder.path()).unwrap());
    manifest.write(folder).unwrap();
    let mut writer = Writer::open(&lock, &manifest, Checkpoint::empty(plan)).unwrap();
    let suite = SuiteContext::new(plan, Shard::WHOLE, SuiteId(0), writer.row_format(SuiteId(0)));
    let mut batch = suite.batch(1);
    suite.add(&mut batch, 0, &[Played { outcome: Outcome::Won, actions: [1, 2, 3, 4], luck: None }]);
    writer.commit(&batch).unwrap();

    writer.checkpoint.write(folder).unwrap();
    // This makes the writer's own save fail.
    fs::create_folder(&fs::draft_of(&folder.join(CHECKPOINT))).unwrap();
    assert!(writer.close().is_err());
    let mut inventory = Inventory::read(folder).unwrap();
    inventory.verify(&|_| Ok(())).unwrap();
    assert_eq!(inventory.games_in_rows(), 1);
}

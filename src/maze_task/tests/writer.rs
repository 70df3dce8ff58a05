use std::path::Path;

use tempfile::TempDir;

use crate::base::control::{Control, Nobody};
use crate::base::fs;
use crate::base::ids::Slot;
use crate::base::outcome::Outcome;
use crate::base::text::Text;
use crate::engine::{Batch, Sink};
use crate::maze::Played;
use crate::maze_task::MazeTask;
use crate::plan::{Plan, SuiteId};
use crate::policy::Registry;
use crate::run::folder::{Checkpoint, FolderLock, Inventory, Manifest, Writer};
use crate::stats::Scoresheet;

#[test]
fn a_save_that_fails_after_its_file_is_in_place_keeps_the_rows_that_it_counts() {
    let (folder, registry) = (TempDir::new().unwrap(), Registry::built_in());
    let text = Text::new("x.toml", "games = 5\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'".to_owned());
    let manifest = Manifest::new(Plan::parse(&text, Path::new(""), &registry).unwrap(), None);
    let (folder, plan, lock) = (folder.path(), &manifest.experiment, FolderLock::take(folder.path()).unwrap());
    manifest.write(folder).unwrap();
    let mut writer = Writer::<MazeTask>::open(&lock, &manifest, Checkpoint::empty(plan), &Nobody).unwrap();
    let results = vec![Played { outcome: Outcome::Won, actions: [1, 2, 3, 4], luck: None }];
    let batch = Batch { games: vec![0], results, ..Batch::empty(SuiteId(0), vec![Slot(0)]) };
    let digest = writer.digester(SuiteId(0))(&batch);
    writer.commit(batch, digest).unwrap();

    writer.checkpoint.write(folder).unwrap();
    // This makes the writer's own save fail.
    fs::create_folder(&fs::draft_of(&folder.join("tallies.json"))).unwrap();
    assert!(writer.close().is_err());
    let mut inventory = Inventory::<MazeTask>::read(folder).unwrap();
    inventory.verify(Control::unwatched(1)).unwrap();
    assert_eq!(inventory.runs[0].tally(SuiteId(0)).games(), 1);
}

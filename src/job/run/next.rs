//! `--next`: each edit of a policy plays into a numbered version, and is judged against the version before.

mod versus;

use std::path::{Path, PathBuf};

use super::{Published, Request, play_into};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::{listed, quoted};
use crate::engine::Control;
use crate::job::pass::ResumeOptions;
use crate::job::pass::recheck::{self, Recheck};
use crate::plan::diff::{self, PlanMapping};
use crate::plan::{Plan, PolicyId};
use crate::policy::Registry;
use crate::progress;
use crate::report::Findings;
use crate::report::history::{History, Version};
use crate::resume::RunView;
use crate::stats::Comparisons;
use crate::store::{self, FolderLock, Inventory, Manifest, kept, versions};

/// The version that a `--next` plays into.
pub(crate) struct Next {
    /// Holds the versions.
    root: PathBuf,
    name: String,
    pub manifest: Manifest,
    pub folder: PathBuf,
    pub options: ResumeOptions,
    before: Option<Earlier>,
    /// Where the last version goes on, since nothing has changed.
    is_continued: bool,
}

struct Earlier {
    name: String,
    run: Inventory,
}

/// How a complete version stands to the earlier ones.
pub(crate) struct Progress {
    /// Of the policies that have changed since the version before.
    pub verdicts: Option<Comparisons>,
    pub history: History,
}

impl Earlier {
    fn plan(&self) -> &Plan {
        self.run.runs[0].plan()
    }
}

impl Next {
    /// Changes nothing, but the bots play a few of the last version's games again.
    pub fn find(request: &Request, registry: &Registry) -> Result<Self> {
        if request.experiment.is_dir() {
            return Err(Error::input("`--next` plays the experiment as it is now; name its file, not a run folder"));
        }
        let (mut manifest, root) = request.resolve(registry)?;
        let numbered = versions::list(&root);
        if numbered.is_empty() {
            store::check_ours(&root)?;
        }
        let mut earlier = Vec::new();
        for (number, folder) in numbered.iter().rev().cloned().chain(versions::plain_run(&root)) {
            if earlier.len() == 2 {
                break;
            }
            // A version without a game, as one whose bot could not start, gives up its number.
            let run = Inventory::of_destination(&folder)?;
            earlier.extend(run.has_games().then(|| (number, Earlier { name: versions::name(number), run })));
        }
        let mut earlier = earlier.into_iter();
        let (number, last) = earlier.next().map_or((0, None), |(number, last)| (number, Some(last)));
        let is_same = match &last {
            Some(last) => follow(&mut manifest, last, request)?,
            None => false,
        };
        let is_continued = is_same && number > 0;
        let (number, before) = if is_continued { (number, earlier.next().map(|it| it.1)) } else { (number + 1, last) };
        let donors = before.iter().map(|before| &before.run).filter(|run| has_games_for(&manifest.experiment, run));
        let options =
            ResumeOptions { versions: donors.map(|run| run.folder.clone()).collect(), ..request.options.clone() };
        let name = versions::name(number);
        Ok(Self { folder: root.join(&name), root, name, manifest, options, before, is_continued })
    }

    /// The policies that the version before has under the same name, but not as they are now: here, and there.
    fn edited(&self) -> Vec<[PolicyId; 2]> {
        let (plan, Some(old)) = (&self.manifest.experiment, self.before.as_ref().map(Earlier::plan)) else {
            return vec![];
        };
        let mapping = PlanMapping::between(plan, old);
        let namesake = |new: PolicyId| {
            let older = old.policy_ids().find(|&older| old.policies[older].name == plan.policies[new].name)?;
            (mapping.policies[new] != Some(older)).then_some([new, older])
        };
        plan.policy_ids().filter_map(namesake).collect()
    }

    fn announce(&self) {
        let names =
            Vec::from_iter(self.edited().iter().map(|[new, _]| quoted(&self.manifest.experiment.policies[*new].name)));
        let name = &self.name;
        progress::note(match &self.before {
            _ if self.is_continued => {
                format!(
                    "Nothing has changed since {name}, so that goes on. An edit is sure to count if `command` or `files` names its file."
                )
            }
            None => format!("This is {name}. After an edit, the same command gives the verdict against it."),
            Some(before) if names.is_empty() => {
                format!("This is {name}. No policy has been edited since {}.", before.name)
            }
            Some(before) => format!("This is {name}, with an edit of {} since {}.", listed(&names), before.name),
        });
    }

    fn history(&self, charts: bool) -> Result<History> {
        let mut history = Vec::new();
        for (number, folder) in versions::plain_run(&self.root).into_iter().chain(versions::list(&self.root)) {
            let findings = |folder: &Path| RunView::open(folder, |_| false).map(|run| Findings::new(run.results()));
            let runs = std::iter::once(folder.clone())
                .chain(versions::head_to_heads(&folder))
                .filter(|run| Manifest::is_in(run));
            match runs.map(|run| findings(&run)).collect::<Result<Vec<_>>>() {
                Ok(runs) if runs.is_empty() => {}
                Ok(runs) => {
                    history.push(Version { name: versions::name(number), runs, verdicts: versions::verdicts(&folder) })
                }
                Err(error) => progress::warn(format!("the history leaves out {}: {error}", versions::name(number))),
            }
        }
        let history = History::new(&history);
        history.write(&self.root, charts).map(|()| history)
    }
}

/// Carries the revisions on from the last version, and raises those of the bots that have changed unseen by any
/// hash. Returns whether the last version can go on.
fn follow(manifest: &mut Manifest, last: &Earlier, request: &Request) -> Result<bool> {
    let (plan, old) = (&mut manifest.experiment, last.plan());
    for bot in plan.policies.iter_mut().filter(|policy| policy.bot.is_some()) {
        let namesake = old.policies.iter().find(|older| older.name == bot.name && older.bot.is_some());
        bot.revision = namesake.map_or(bot.revision, |older| older.revision);
    }
    let control = Control::unwatched(request.threads);
    let recheck = Recheck::at_stored_settings(plan, &last.run, !request.options.retry_failed, control)?;
    progress::warn_briefly(&recheck.warnings);
    for (policy, sign) in &recheck.changed {
        let bot = &mut plan.policies[*policy];
        bot.revision = bot.revision.wrapping_add(1);
        progress::warn(format!("policy {} has changed: {sign}; {}", quoted(&bot.name), recheck::UNNAMED_FILE));
    }
    manifest.samples = recheck.samples;
    let kept = PlanMapping::between(plan, old).policies.into_iter().flatten().count();
    Ok(kept == old.policies.len() && diff::changes(plan, old).is_empty())
}

fn has_games_for(plan: &Plan, run: &Inventory) -> bool {
    let (old, mapping) = (run.runs[0].plan(), PlanMapping::between(plan, run.runs[0].plan()));
    let has_rows = old.keep_games && !run.runs[0].has_lost_its_rows();
    let shares = mapping.policies.iter().any(Option::is_some) && mapping.suites.iter().any(Option::is_some);
    has_rows && shares && old.seed == plan.seed && (old.luck || !plan.luck)
}

/// Plays into a folder that also gets a copy of every policy's files.
fn play_and_keep(
    request: &Request,
    manifest: Manifest,
    folder: &Path,
    earlier: &[&Plan],
    registry: &Registry,
) -> Result<Published> {
    kept::keep(&manifest.experiment, FolderLock::take(folder)?.folder()?, earlier)?;
    play_into(request, manifest, folder.to_owned(), registry)
}

/// There is no progress if it was interrupted.
pub(crate) fn run(request: &Request, registry: &Registry) -> Result<(Published, Option<Progress>)> {
    let next = Next::find(request, registry)?;
    next.announce();
    let earlier = Vec::from_iter(next.before.iter().map(Earlier::plan));
    let own = Request { options: next.options.clone(), ..request.clone() };
    let published = play_and_keep(&own, next.manifest.clone(), &next.folder, &earlier, registry)?;
    if !published.run.manifest().complete {
        return Ok((published, None));
    }
    let version = Inventory::read(&next.folder)?;
    if !next.is_continued {
        progress::warn_briefly(&recheck::try_copies(&version.runs[0].manifest, Control::unwatched(request.threads))?);
    }
    let verdicts = match versus::judge(&next, &version, request, registry) {
        Err(error) if error.kind() == ErrorKind::Interrupted => return Ok((published, None)),
        verdicts => verdicts?,
    };
    let history = next.history(request.charts)?;
    Ok((published, Some(Progress { verdicts, history })))
}

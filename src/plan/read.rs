//! An experiment file, checked in full and turned into a plan.

use std::path::{Path, PathBuf};

use super::keys::{self, Item, Keys, tables};
use super::luck_method::LuckMethod;
use super::policies::Context;
use super::{
    COMMAND, MAX_GAMES, MAX_PAIRINGS, MAX_QUERIES, OF_MAZE, OF_PROGRAMS, Plan, PolicySpec, Question, RELEASE, SETTINGS,
    Scoring, Suite, functions, names, policies, scoring, suites,
};
use crate::base::error::{Error, Result};
use crate::base::text::{MEBIBYTE, Text, grouped, quoted, suggest};
use crate::policy::Registry;
use crate::stats::Until;

const FORMAT: u64 = 1;

/// Settings from the command line, which replace those of the experiment file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overrides {
    pub games: Option<u64>,
    pub seed: Option<u64>,
    pub question: Question,
}

impl Plan {
    pub fn read(path: &Path, registry: &Registry) -> Result<Self> {
        Self::parse(&Text::read(path, MEBIBYTE)?, path.parent().unwrap_or(Path::new("")), registry)
    }

    /// Like `read`, for `--next`. It compares a policy with its version before, so `until` needs no rival in the file.
    pub fn read_for_versions(path: &Path, registry: &Registry) -> Result<Self> {
        let text = Text::read(path, MEBIBYTE)?;
        let document = keys::parse(&text)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::of_keys(&text, &Keys::new(&text, 0..0, document.get_ref()), folder, registry, true)
    }

    /// The paths in `text` start from `folder`.
    pub fn parse(text: &Text, folder: &Path, registry: &Registry) -> Result<Self> {
        let document = keys::parse(text)?;
        Self::of_keys(text, &Keys::new(text, 0..0, document.get_ref()), folder, registry, false)
    }

    /// Builds the plan from the file's top table. `brings_rival` says that the caller adds a policy to compare with, as
    /// tuning does, so `until` needs no comparison in the file.
    pub(super) fn of_keys(
        text: &Text,
        top: &Keys,
        folder: &Path,
        registry: &Registry,
        brings_rival: bool,
    ) -> Result<Self> {
        top.read("format", check_format)?;
        let is_maze = !has_commands(top) && registry.scorers().is_empty();
        scoring::refuse_other_task(top, is_maze, &OF_MAZE, &OF_PROGRAMS)?;
        let of_task = if is_maze { &OF_MAZE[..] } else { &OF_PROGRAMS };
        top.allow_only(&[&SETTINGS[..], of_task, &["suite", "policy"]].concat(), "the top of an experiment")?;
        let suite_tables = if is_maze || top.get("suite").is_some() {
            tables(text, top, "suite", "name = \"small\"")?
        } else {
            Vec::new()
        };
        let has_policy = top.get("policy").is_some_and(|item| !item.one_or_more().is_empty());
        let policy_tables = if has_policy || registry.labels().next().is_none() {
            tables(text, top, "policy", "kind = \"random\"")?
        } else {
            Vec::new()
        };
        check_pairings(&suite_tables, &policy_tables)?;

        let folder = &self::folder(top, folder)?;
        let games = top.read("games", |item| item.whole(1..=MAX_GAMES))?.unwrap_or(1000);
        let scoring = (!is_maze).then(|| Scoring::read(top, &policy_tables)).transpose()?;
        policies::build(&policy_tables, folder)?;
        let mut suites = suites::read(&suite_tables, games, folder, is_maze)?;
        if suites.is_empty() {
            suites.push(suites::of_seeds(games).map_err(|problem| top.error_at("games", problem))?);
        }
        let mut policies = policies::read(&policy_tables, &suites, &Context::new(top, scoring, folder, registry)?)?;
        functions::join(&mut policies, registry)?;
        check_every_suite_is_played(text, &suites, &policies)?;
        let confidence = |item: &Item| item.number(|x| x > 0.0 && x < 1.0, "a share between 0 and 1, such as 0.95");
        let luck = top.read("luck", Item::flag)?.unwrap_or(false);
        let mut plan = Self {
            seed: top.read("seed", |item| item.whole(0..=u64::MAX))?.unwrap_or(0),
            max_queries: top.read("max_queries", |item| item.whole(1..=MAX_QUERIES))?.unwrap_or(1_000_000),
            baseline: top.read("baseline", |item| baseline(item, &policies))?.unwrap_or(&policies[0]).name.clone(),
            confidence: top.read("confidence", confidence)?.unwrap_or(0.95),
            luck,
            luck_method: if luck { LuckMethod::for_policies(&policies, registry) } else { LuckMethod::default() },
            keep_games: top.read("keep_games", Item::flag)?.unwrap_or(true),
            scoring,
            question: question(top)?,
            is_second_look: false,
            suites,
            policies,
        };
        if top.get("max_queries").is_none() && !registry.functions().is_empty() {
            plan.max_queries = plan.cap_for_agents();
        }
        plan.check_question(brings_rival).map_err(|(key, problem)| top.error_at(key, problem))?;
        if !is_maze && let Some(function) = registry.functions().first() {
            return Err(Error::input(format!(
                "{} plays the maze, and the other policies are seeded programs; give one sort only",
                quoted(&function.name)
            )));
        }
        if registry.labels().next().is_some() {
            // `check_pairings` counted only the tables, and the functions may take the plan over the limit.
            plan.check().map_err(Error::input)?;
        }
        Ok(plan)
    }

    pub fn overridden(mut self, overrides: &Overrides) -> Result<Self> {
        self.question = self.question.overridden(&overrides.question);
        self.check_question(false).map_err(|(_, problem)| Error::input(problem))?;
        self.seed = overrides.seed.unwrap_or(self.seed);
        if let Some(games) = overrides.games {
            self.suites.iter_mut().try_for_each(|suite| suite.set_games(games)).map_err(Error::input)?;
        }
        Ok(self)
    }
}

fn has_commands(top: &Keys) -> bool {
    let tables = top.get("policy").map(Item::one_or_more).unwrap_or_default();
    tables.iter().any(|table| table.table("").is_ok_and(|keys| policies::is_kind(&keys, COMMAND)))
}

/// Where paths start and bots run: the file's `own` folder, unless it names another.
pub(super) fn folder(top: &Keys, own: &Path) -> Result<PathBuf> {
    let Some(item) = top.get("folder") else { return Ok(own.to_owned()) };
    let folder = Path::new(".").join(own).join(keys::portable(own, item.path()?));
    let wrong = || item.wrong("the path of a folder, from this file's own");
    folder.canonicalize().ok().filter(|folder| folder.is_dir()).ok_or_else(wrong)
}

fn question(top: &Keys) -> Result<Question> {
    let until = |item: &Item| {
        let named = |until: &Until| item.text().is_ok_and(|word| word.eq_ignore_ascii_case(until.name()));
        Until::ALL.into_iter().find(named).ok_or_else(|| item.wrong("\"best\", \"decided\" or \"precise\""))
    };
    let budgets = |item: &Item| item.one_or_more().iter().map(|budget| budget.whole(0..=MAX_QUERIES)).collect();
    Ok(Question::default().overridden(&Question {
        until: top.read("until", until)?,
        margin: top.read("margin", |item| item.number(Question::is_margin, Question::MARGINS))?,
        absolute_margin: top
            .read("absolute_margin", |item| item.number(Question::is_absolute_margin, Question::ABSOLUTE_MARGINS))?,
        within: top.read("within", budgets)?.unwrap_or_default(),
        cap_is_score: top.read("cap_is_score", Item::flag)?.unwrap_or(false),
    }))
}

fn check_format(item: &Item) -> Result<()> {
    match item.whole(1..=u64::MAX).map_err(|_| item.wrong(FORMAT))? {
        FORMAT => Ok(()),
        format => Err(item.error(format!(
            "format {format} is from a newer release; lab {RELEASE} reads up to format {FORMAT}: upgrade it"
        ))),
    }
}

/// Refuses too many suites × policies. It counts before any sweep is expanded, since a huge one would fill the memory.
fn check_pairings(suite_tables: &[Keys], policy_tables: &[Keys]) -> Result<()> {
    let (mut suites, mut policies) = (0usize, 0usize);
    let check = |suites: usize, policies: usize, table: &Keys| match suites.max(1).saturating_mul(policies.max(1)) {
        ..=MAX_PAIRINGS => Ok(()),
        _ => Err(table.error(format!(
            "with this table, suites × policies come to more than the limit of {}; sweep fewer values",
            grouped(MAX_PAIRINGS as u64)
        ))),
    };
    for table in suite_tables {
        suites = suites.saturating_add(suites::count(table));
        check(suites, policies, table)?;
    }
    for table in policy_tables {
        policies = policies.saturating_add(policies::count(table));
        check(suites, policies, table)?;
    }
    Ok(())
}

fn check_every_suite_is_played(text: &Text, suites: &[Suite], policies: &[PolicySpec]) -> Result<()> {
    let Some(idle) = suites.iter().find(|suite| !policies.iter().any(|policy| policy.plays(suite))) else {
        return Ok(());
    };
    let problem = format!("no policy plays suite {}; add it to a policy's `suites`, or remove it", quoted(&idle.name));
    Err(Error::input(problem).within(&text.name))
}

fn baseline<'a>(item: &Item, policies: &'a [PolicySpec]) -> Result<&'a PolicySpec> {
    let name = item.text()?;
    let known: Vec<&str> = policies.iter().map(|policy| policy.name.as_str()).collect();
    names::find(name, &known).map(|place| &policies[place]).ok_or_else(|| {
        let remedy = match policies.iter().find(|policy| policy.family.eq_ignore_ascii_case(name)) {
            Some(swept) => format!("it is swept, so name one of its steps, such as `{}`", swept.name),
            None => suggest(name, &known),
        };
        item.error(format!("the baseline {} is not one of the policies; {remedy}", quoted(name)))
    })
}

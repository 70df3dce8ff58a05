//! `[[policy]]` tables: kinds with their parameters, outside bots and commands.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::keys::{Item, Keys, portable};
use super::names::{self, Names};
use super::{BotSpec, COMMAND, EXTERNAL, PolicySpec, RELEASE, Reading, Scoring, Suite, functions, placeholders};
use crate::base::error::{Error, Result};
use crate::base::hashed_files::HashedFiles;
use crate::base::text::{quoted, suggest};
use crate::policy::{CONSTANT_PREFIX, Domain, Kind, LARGEST_FILE, Parameter, Registry, Value, external};
use crate::process;

const COMMON_KEYS: [&str; 4] = ["name", "kind", "suites", "version"];
const BOT_KEYS: [&str; 7] = ["command", "build", "params", "timeout", "persistent", "files", "outputs"];
const COMMAND_KEYS: [&str; 3] = ["score", "invalid", "failure_score"];
const UNSWEPT_KEYS: [&str; 10] =
    ["score", "invalid", "failure_score", "name", "suites", "command", "build", "params", "files", "outputs"];
const PARAMS_EXAMPLE: &str = "a table, such as `params = { wall = [3, 10] }`";

/// Programs that search or train take longer than bots.
const COMMAND_TIMEOUT: f64 = 60.0;

type Parameters = BTreeMap<String, Value>;

/// What every policy of an experiment is read with.
pub(super) struct Context<'a> {
    folder: PathBuf,
    registry: &'a Registry,
    /// In an experiment of seeded programs, how a command's score is read unless it has keys of its own.
    reading: Option<Reading>,
}

impl<'a> Context<'a> {
    pub fn new(top: &Keys, scoring: Option<Scoring>, folder: &Path, registry: &'a Registry) -> Result<Self> {
        let folder =
            std::path::absolute(Path::new(".").join(folder)).map_err(|cause| Error::io("find", folder, cause))?;
        Ok(Self { folder, registry, reading: scoring.map(|scoring| Reading::of_top(top, scoring)).transpose()? })
    }
}

pub(super) fn is_kind(table: &Keys, kind: &str) -> bool {
    table.get("kind").is_some_and(|item| item.text().is_ok_and(|name| name.eq_ignore_ascii_case(kind)))
}

pub(super) fn count(table: &Keys) -> usize {
    let params = table.get("params").and_then(|item| item.table(PARAMS_EXAMPLE).ok());
    table.count_combinations(&UNSWEPT_KEYS).saturating_mul(params.map_or(1, |params| params.count_combinations(&[])))
}

pub(super) fn read(tables: &[Keys], suites: &[Suite], context: &Context) -> Result<Vec<PolicySpec>> {
    let mut reader = PolicyReader::new(suites, context);
    let mut entries = Vec::new();
    for table in tables {
        let params = table.read("params", |item| item.table(PARAMS_EXAMPLE))?;
        for keys in table.combinations(&UNSWEPT_KEYS)? {
            let Some(params) = &params else {
                entries.push(reader.entry(&keys, &[])?);
                continue;
            };
            for params in params.combinations(&[])? {
                entries.push(reader.entry(&keys, &params.items)?);
            }
        }
    }
    Ok(entries)
}

/// Runs the `build` of each table, and one that several have only once. The files that policies name may come from it.
pub(super) fn build(tables: &[Keys], folder: &Path) -> Result<()> {
    let mut done = BTreeSet::new();
    for table in tables.iter().filter(|table| table.get("command").is_some()) {
        let Some(item) = table.get("build") else { continue };
        let text = item.verbatim().map_err(|_| item.wrong("a shell command, such as \"c++ -O2 -o bot bot.cpp\""))?;
        let params = table.read("params", |item| item.table(PARAMS_EXAMPLE))?.map_or(Vec::new(), |params| params.items);
        if let Some(param) = params.iter().find(|param| text.contains(&format!("{{{}}}", param.key))) {
            return Err(item.error(format!(
                "a build runs once for all values of `{}`, so it cannot use one; pass it to the program in `command`",
                param.key
            )));
        }
        // A fuzzer must not run the commands that it makes up.
        if done.insert(text) && !cfg!(fuzzing) {
            process::build(text, folder).map_err(|error| item.error(error))?;
        }
    }
    Ok(())
}

/// Reads one policy from each table. The tables have no sweeps or `suites`, and may share a name.
pub(super) fn read_each(tables: &[Keys], context: &Context) -> Result<Vec<PolicySpec>> {
    let mut reader = PolicyReader::new(&[], context);
    let entry = |table: &Keys| {
        reader.names = Names::default();
        reader.entry(
            table,
            &table.read("params", |item| item.table(PARAMS_EXAMPLE))?.map_or(Vec::new(), |params| params.items),
        )
    };
    tables.iter().map(entry).collect()
}

/// Refuses any sweep in the table of a policy that has ranges to tune.
pub(super) fn refuse_sweeps(table: &Keys) -> Result<()> {
    let params = table.read("params", |item| item.table(PARAMS_EXAMPLE))?.map_or(Vec::new(), |params| params.items);
    let mut items = table.items.iter().filter(|item| !UNSWEPT_KEYS.contains(&item.key)).chain(&params);
    items.find(|item| item.elements().is_some()).map_or(Ok(()), |sweep| {
        Err(sweep.error(
            "a policy with ranges cannot be swept; write one value, or search a parameter's `{ choices = [...] }`",
        ))
    })
}

struct PolicyReader<'a> {
    suites: &'a [Suite],
    folder: &'a Path,
    registry: &'a Registry,
    reading: Option<&'a Reading>,
    names: Names,
    /// The files hashed so far, by their path as written.
    hashes: HashMap<String, String>,
}

impl<'a> PolicyReader<'a> {
    fn new(suites: &'a [Suite], context: &'a Context) -> Self {
        let Context { folder, registry, reading } = context;
        Self { suites, folder, registry, reading: reading.as_ref(), names: Names::default(), hashes: HashMap::new() }
    }

    fn entry(&mut self, keys: &Keys, params: &[Item]) -> Result<PolicySpec> {
        let mut entry = if self.is_function(keys) {
            functions::read(keys, self.registry)?
        } else if let Some(reading) = self.reading {
            self.command(keys, params, reading)?
        } else if let Some(kind) = self.kind(keys)? {
            self.built_in(keys, kind)?
        } else {
            self.bot(keys, params)?
        };
        // `version` is not read here for a function, which has read it, or for a kind with a parameter called
        // `version`.
        if !entry.is_function && (entry.bot.is_some() || !entry.parameters.contains_key("version")) {
            entry.version = keys.read("version", functions::read_version)?;
        }
        let mut swept = BTreeMap::new();
        for item in keys.items.iter().filter(|item| item.swept) {
            let value = match entry.parameters.get(item.key) {
                Some(value) if entry.bot.is_none() => value.to_string(),
                _ if item.key != "kind" => item.scalar()?.to_string(),
                _ if keys.get("name").is_some() => entry.kind.clone(),
                // A policy without a `name` is already named after its kind.
                _ => continue,
            };
            swept.insert(item.key, value);
        }
        let qualified = Vec::from_iter(params.iter().map(|item| format!("params.{}", item.key)));
        for (item, qualified) in params.iter().zip(&qualified).filter(|(item, _)| item.swept) {
            swept.insert(if swept.contains_key(item.key) { qualified } else { item.key }, item.scalar()?.to_string());
        }
        let name = self.names.give(keys, &entry.kind, swept)?;
        entry.name = name.full;
        entry.family = name.family;
        entry.swept = name.swept;
        entry.suites = keys.read("suites", |item| self.chosen_suites(item))?;
        for suite in self.suites.iter().filter(|suite| entry.plays(suite) && self.reading.is_some()) {
            check_inputs(&entry, suite).map_err(|problem| keys.error_at("command", problem))?;
        }
        if entry.bot.is_some() || !entry.hashes.is_empty() {
            entry.folder = self.folder.to_string_lossy().into_owned();
            entry.executable = entry.hash_program();
        }
        Ok(entry)
    }

    /// Whether the table has `kind = "function"`, and the user has registered no kind of that name.
    fn is_function(&self, keys: &Keys) -> bool {
        is_kind(keys, functions::KIND) && self.registry.find(functions::KIND).is_err()
    }

    /// The table's kind of policy, or `None` for an outside bot.
    fn kind(&self, keys: &Keys) -> Result<Option<&'a Kind>> {
        if let Some(near_miss) =
            keys.items.iter().find(|item| strsim::osa_distance(&item.key.to_lowercase(), "kind") < 2)
            && keys.get("kind").is_none()
        {
            return Err(
                near_miss.key_error(format!("a policy has no key {}; did you mean `kind`?", quoted(near_miss.key)))
            );
        }
        let item = keys.require("kind", "\"greedy\"")?;
        let name = item.text()?;
        if name.eq_ignore_ascii_case(EXTERNAL) {
            return Ok(None);
        }
        self.registry.find(name).map(Some).map_err(|_| {
            let known: Vec<&str> =
                self.registry.kinds().iter().map(|kind| &*kind.name).chain([EXTERNAL, COMMAND]).collect();
            item.error(format!("there is no policy kind {}; {}", quoted(name), suggest(name, &known)))
        })
    }

    fn built_in(&mut self, keys: &Keys, kind: &Kind) -> Result<PolicySpec> {
        let mut known =
            Vec::from_iter(kind.parameters.iter().map(|parameter| parameter.key.as_str()).chain(COMMON_KEYS));
        if !kind.constants.is_empty() {
            known.push("constants");
        }
        keys.allow_only(&known, &format!("`{}`", kind.name))?;
        let mut entry = unnamed(&kind.name, kind.revision, kind.defaults().values);
        for parameter in &kind.parameters {
            let Some(item) = keys.get(&parameter.key) else {
                entry.defaulted.insert(parameter.key.clone());
                continue;
            };
            let mut value = accept(item, parameter)?;
            if let (Domain::File, Value::Text(path)) = (&parameter.domain, &mut value)
                && !path.is_empty()
            {
                *path = portable(self.folder, item.path()?);
                if self.folder.join(&*path).metadata().is_ok_and(|file| file.len() > LARGEST_FILE) {
                    let path = quoted(path);
                    let limit = LARGEST_FILE >> 20;
                    return Err(
                        item.error(format!("{path} is over the limit of {limit} MiB; check that it is the right file"))
                    );
                }
                entry.hashes.insert(path.clone(), self.hash(path, item)?);
            }
            entry.parameters.insert(parameter.key.clone(), value);
        }
        if let Some(constants) = keys.get("constants")
            && !kind.constants.is_empty()
        {
            entry.parameters.extend(read_constants(constants, kind)?);
        }
        Ok(entry)
    }

    fn bot(&mut self, keys: &Keys, params: &[Item]) -> Result<PolicySpec> {
        keys.allow_only(&[&COMMON_KEYS[..], &BOT_KEYS].concat(), "an `external` policy")?;
        let item = keys.require("command", "[\"python3\", \"bot.py\"]")?;
        let words = item.elements().filter(|words| !words.is_empty()).ok_or_else(|| {
            item.wrong(
                "a list with the program and each argument, such as [\"python3\", \"bot.py\"]: no shell splits it",
            )
        })?;
        let entry = unnamed(EXTERNAL, 1, bot_parameters(params, &words, false)?);
        let mut command = Vec::new();
        for word in &words {
            let typed = if command.is_empty() { word.path().and(word.verbatim()) } else { word.verbatim() };
            command.push(self.with_slashes(fill(typed?, &entry.parameters), command.is_empty()));
        }
        let bot = BotSpec {
            command: command.clone(),
            timeout: external::DEFAULT_TIMEOUT.as_secs_f64(),
            persistent: false,
            reading: None,
        };
        self.program(keys, entry, bot, command)
    }

    /// A command keeps its placeholders, which are filled in for each game.
    fn command(&mut self, keys: &Keys, params: &[Item], reading: &Reading) -> Result<PolicySpec> {
        if !is_kind(keys, COMMAND) {
            let kind = keys.require("kind", "\"command\"")?;
            return Err(kind.error("an experiment holds policies of the maze or commands, and this one has commands; write `kind = \"command\"`, or move this policy to another file"));
        }
        keys.allow_only(&[&COMMON_KEYS[..], &BOT_KEYS, &COMMAND_KEYS].concat(), "a `command` policy")?;
        let item = keys.require("command", "\"./solve {seed}\"")?;
        let shell = item.elements().is_none();
        let words = item.one_or_more();
        if words.first().is_none_or(|first| first.path().is_err()) {
            return Err(item.wrong("a text for the shell, such as \"./solve {seed}\", or a list of words"));
        }
        if let Some(param) = params.iter().find(|param| placeholders::OF_GAME.contains(&param.key)) {
            return Err(param
                .key_error(format!("the lab fills in `{{{}}}` itself; give the parameter another name", param.key)));
        }
        let entry = unnamed(COMMAND, 1, bot_parameters(params, &words, shell)?);
        let typed: Vec<String> = words.iter().map(|word| Ok(word.verbatim()?.to_owned())).collect::<Result<_>>()?;
        let value_of = |name: &str| entry.parameters.get(name).map(Value::to_string);
        let mut named = Vec::from_iter(typed.iter().map(|word| placeholders::fill(word, shell, &value_of)));
        let mut command = typed;
        if shell {
            named = process::files_named_by(&named[0], self.folder);
            command = process::shell_command(&command[0]);
        }
        let reading = Some(Reading { shell, ..reading.with_keys(keys)? });
        let entry = self.program(
            keys,
            entry,
            BotSpec { command, timeout: COMMAND_TIMEOUT, persistent: false, reading },
            named,
        )?;
        match placeholders::OF_GAME.into_iter().find(|name| entry.is_persistent() && entry.uses(name)) {
            Some(name) => Err(item.error(format!("a persistent command starts once for many games, and reads each seed from stdin; take `{{{name}}}` out, or leave out `persistent`"))),
            None => Ok(entry),
        }
    }

    /// Reads the keys that bots and commands share. `words` are those of the command that may name its files.
    fn program(&mut self, keys: &Keys, mut entry: PolicySpec, bot: BotSpec, words: Vec<String>) -> Result<PolicySpec> {
        for item in keys.get("outputs").map(Item::one_or_more).unwrap_or_default() {
            entry.outputs.insert(self.with_slashes(fill(item.path()?, &entry.parameters), false));
        }
        for word in words {
            if self.folder.join(&word).is_file() && !entry.outputs.contains(&word) {
                let hash = self.hash(&word, keys.require("command", "")?)?;
                entry.hashes.insert(word, hash);
            }
        }
        for file in keys.get("files").map(Item::one_or_more).unwrap_or_default() {
            let path = portable(self.folder, &fill(file.path()?, &entry.parameters));
            if entry.outputs.contains(&path) {
                return Err(file.error(format!("{} is among the `outputs` too; take it out of one", quoted(&path))));
            }
            entry.hashes.insert(path.clone(), self.hash(&path, &file)?);
        }
        if let Some(item) = keys.get("build") {
            let text = item.verbatim()?;
            for file in process::files_named_by(text, self.folder) {
                if !entry.outputs.contains(&file)
                    && entry.hashes.keys().all(|named| Path::new(".").join(named) != Path::new(".").join(&file))
                {
                    entry.hashes.insert(file.clone(), self.hash(&file, item)?);
                }
            }
            entry.build = Some(text.to_owned());
        }
        let [least, most] = BotSpec::TIMEOUTS;
        let seconds =
            |item: &Item| item.number(|x| x >= least && x <= most, &format!("seconds, from {least} to {most}"));
        let timeout = keys.read("timeout", seconds)?.unwrap_or(bot.timeout);
        let persistent = keys.read("persistent", Item::flag)?.unwrap_or(false);
        Ok(PolicySpec { bot: Some(BotSpec { timeout, persistent, ..bot }), ..entry })
    }

    /// Turns `\` into `/` in a word of a command, so that a path typed on Windows works elsewhere. An argument need not
    /// be a path, so it is changed only if the result names something that exists.
    fn with_slashes(&self, word: String, is_program: bool) -> String {
        let path = portable(self.folder, &word);
        let leads_somewhere = || path.contains(char::is_alphanumeric) && self.folder.join(&path).exists();
        if !cfg!(windows) && (is_program || leads_somewhere()) { path } else { word }
    }

    fn hash(&mut self, path: &str, item: &Item) -> Result<String> {
        if !self.hashes.contains_key(path) {
            let hash = HashedFiles::hash(&self.folder.join(path)).map_err(|cause| {
                item.error(format!("cannot read {}: {cause}; name a file, from this file's folder", quoted(path)))
            })?;
            self.hashes.insert(path.to_owned(), hash);
        }
        Ok(self.hashes[path].clone())
    }

    /// The full names of the suites that the list names, one by one or as whole sweeps.
    fn chosen_suites(&self, list: &Item) -> Result<BTreeSet<String>> {
        let known: Vec<&str> = self.suites.iter().flat_map(|suite| [&*suite.name, &suite.family]).collect();
        let mut names = BTreeSet::new();
        for item in list.one_or_more() {
            let name = item.text()?;
            let place = names::find(name, &known).ok_or_else(|| {
                let mut families: Vec<&str> = self.suites.iter().map(|suite| suite.family.as_str()).collect();
                families.dedup();
                item.error(format!("this experiment has no suite {}; {}", quoted(name), suggest(name, &families)))
            })?;
            names.insert(known[place]);
        }
        if names.is_empty() {
            return Err(list.error("`suites` is empty; name at least one, or leave the key out to play them all"));
        }
        let chosen = self.suites.iter().filter(|suite| names.contains(&*suite.name) || names.contains(&*suite.family));
        Ok(chosen.map(|suite| suite.name.clone()).collect())
    }
}

fn accept(item: &Item, parameter: &Parameter) -> Result<Value> {
    item.refuse_range()?;
    let typed = item.scalar().map_err(|_| item.wrong(&parameter.domain))?;
    parameter.accept(&typed).map_err(|problem| item.error(problem))
}

fn read_constants(item: &Item, kind: &Kind) -> Result<Parameters> {
    let names = Vec::from_iter(kind.constants.iter().map(|constant| &constant.key[CONSTANT_PREFIX.len()..]));
    let wanted = format!("one table, such as `{{ {} = {} }}`", names[0], kind.constants[0].default);
    if item.swept {
        return Err(item.key_error("`constants` cannot be swept; give each set of them a `[[policy]]` of its own"));
    }
    let keys = item.table(&wanted)?;
    keys.allow_only(&names, &format!("`constants` of `{}`", kind.name))?;
    let set = names.iter().zip(&kind.constants).filter_map(|(name, constant)| Some((keys.get(name)?, constant)));
    set.map(|(item, constant)| Ok((constant.key.clone(), accept(item, constant)?))).collect()
}

fn unnamed(kind: &str, revision: u32, parameters: Parameters) -> PolicySpec {
    PolicySpec { kind: kind.to_owned(), revision, release: RELEASE.to_owned(), parameters, ..PolicySpec::default() }
}

/// Reads a bot's `params`. The command has to use each one, or sweeping it would silently change nothing.
fn bot_parameters(params: &[Item], command: &[Item], for_shell: bool) -> Result<Parameters> {
    let words: Vec<&str> = command.iter().map(Item::verbatim).collect::<Result<_>>()?;
    let read = |item: &Item| {
        let key = item.key;
        if key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') {
            return Err(item.key_error(format!("{} cannot name a parameter; use letters, digits and `_`", quoted(key))));
        }
        if !words.iter().any(|word| placeholders::uses(word, for_shell, key)) {
            return Err(
                item.key_error(format!("`command` does not use `{key}`; write `{{{key}}}` in one of its words"))
            );
        }
        item.refuse_range()?;
        Ok((key.to_owned(), item.scalar()?))
    };
    params.iter().map(read).collect()
}

fn fill(word: &str, parameters: &Parameters) -> String {
    placeholders::fill(word, false, &|name| parameters.get(name).map(Value::to_string))
}

/// A command that ignored a suite's input files would be judged on its seeds alone, with no sign of that.
fn check_inputs(policy: &PolicySpec, suite: &Suite) -> std::result::Result<(), String> {
    let name = quoted(&suite.name);
    match (policy.uses("input"), suite.inputs()) {
        (true, None) => Err(format!(
            "the command has `{{input}}`, but suite {name} has no files; name their folder with `inputs` in a `[[suite]]`, or with `--inputs`"
        )),
        (false, Some(_)) if policy.is_persistent() || policy.is_function => {
            Err(format!("it is given only a seed, and suite {name} has `inputs`; leave those out"))
        }
        (false, Some(_)) => {
            Err(format!("suite {name} has `inputs`, but the command does not use them; add `< {{input}}`"))
        }
        _ => Ok(()),
    }
}

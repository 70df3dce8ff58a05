//! An experiment file with ranges, and the policy in it that is to be tuned.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::keys::{self, Item, Keys, StandIn, tables};
use super::luck_method::LuckMethod;
use super::policies::Context;
use super::{COMMAND, EXTERNAL, Plan, PolicySpec, Range, Suite, names, policies, read};
use crate::base::error::{Error, Result};
use crate::base::text::{Text, listed, quoted, suggest};
use crate::policy::{CONSTANT_PREFIX, Parameter, Registry, Value};

/// The search's model grows with the number of ranges, and is fitted again for every generation.
const MOST_RANGES: usize = 64;

pub(crate) struct Tunable {
    /// The policy alone, with its starting values, on the suites that it plays.
    pub plan: Plan,
    pub ranges: Vec<Range>,
    /// For each range, whether the policy takes values beyond either end.
    pub can_widen: Vec<[bool; 2]>,
    /// The hashes of all files that the policy may play from, over all its choices.
    pub hashes: BTreeMap<String, String>,
    /// Where the experiment's paths start.
    pub folder: PathBuf,
    registry: Registry,
    text: Text,
    /// Which `[[policy]]` it is, and where each range begins in the text.
    table: usize,
    offsets: Vec<usize>,
}

impl Tunable {
    /// Checks the whole file. `policy` has to name one where several have ranges.
    pub fn parse(text: Text, folder: &Path, policy: Option<&str>, registry: &Registry) -> Result<Self> {
        let document = keys::parse(&text)?;
        let top = Keys::new(&text, 0..0, document.get_ref());
        let policy_tables = top.get("policy").map(Item::one_or_more).unwrap_or_default();
        let mut found = Vec::new();
        for (index, table) in policy_tables.iter().enumerate() {
            // `Plan::of_keys` reports a malformed table below.
            let Ok(table) = table.table("") else { continue };
            let ranges = ranges_of(&table, registry)?;
            if !ranges.is_empty() {
                found.push((index, ranges));
            }
        }
        let starts = found.iter().flat_map(|(_, ranges)| ranges).map(|(offset, range)| (*offset, range.start.clone()));
        let starts: Vec<StandIn> = starts.collect();
        let top = top.with_stand_ins(&starts);
        let mut plan = Plan::of_keys(&text, &top, folder, registry, true)?;
        let folder = read::folder(&top, folder)?;
        let policy_tables = tables(&text, &top, "policy", "")?;
        let context = Context::new(&top, plan.scoring, &folder, registry)?;

        let mut specs = Vec::new();
        for &(index, _) in &found {
            policies::refuse_sweeps(&policy_tables[index])?;
            specs.extend(policies::read(&policy_tables[index..=index], &plan.suites, &context)?);
        }
        let place = choose(&specs, policy).map_err(|problem| Error::input(problem).within(&text.name))?;
        let (table, ranges) = found.swap_remove(place);
        let spec = specs.swap_remove(place);
        let (offsets, ranges): (Vec<usize>, Vec<Range>) = ranges.into_iter().unzip();

        let kind = registry.find(&spec.kind).ok();
        let can_widen = |range: &Range| range.can_widen(kind.and_then(|kind| kind.parameter(&range.key).ok()));
        let can_widen = ranges.iter().map(can_widen).collect();

        // Every choice is read now, so that a missing file is reported before the first game.
        let mut hashes = spec.hashes.clone();
        for (&offset, range) in offsets.iter().zip(&ranges).filter(|(_, range)| range.choices().is_some()) {
            for choice in range.extremes() {
                let values = [&[(offset, choice)], &starts[..]].concat();
                let table = policy_tables[table].clone().with_stand_ins(&values);
                hashes.extend(policies::read(&[table], &plan.suites, &context)?.remove(0).hashes);
            }
        }
        plan.suites.retain(|suite| spec.plays(suite));
        if let Some(suite) =
            plan.suites.iter().find(|suite| suite.inputs().is_some_and(|it| it.files.len() < 2 || it.half.is_some()))
        {
            return Err(Error::input(format!(
                "the search takes half of the files of suite {}, and its verdict the other half; give it two files or more, and no `half`",
                quoted(&suite.name)
            )).within(&text.name));
        }
        // The settings of a search are compared with each other, so one set of values has to judge them all.
        plan.luck_method = LuckMethod::Reference;
        plan.baseline.clone_from(&spec.name);
        plan.policies = vec![PolicySpec { suites: None, ..spec }];
        Ok(Self {
            plan,
            ranges,
            can_widen,
            hashes,
            folder,
            registry: registry.clone(),
            text: text.clone(),
            table,
            offsets,
        })
    }

    /// The suites of the verdict. Where they have input files, it gets those that the search does not.
    pub fn held_out_suites(&self) -> Vec<Suite> {
        self.plan.suites.iter().map(|suite| suite.on_half(2)).collect()
    }

    pub fn name(&self) -> &str {
        &self.plan.baseline
    }

    pub fn values(&self, positions: &[f64]) -> Vec<Value> {
        self.ranges.iter().zip(positions).map(|(range, &position)| range.value(position)).collect()
    }

    pub fn start(&self) -> Vec<f64> {
        self.ranges.iter().map(Range::start_position).collect()
    }

    /// The policy at its start, with the files of all its choices.
    pub fn policy_with_all_files(&self) -> PolicySpec {
        let folder = Path::new(".").join(&self.folder);
        let folder = std::path::absolute(&folder).unwrap_or(folder).to_string_lossy().into_owned();
        PolicySpec { hashes: self.hashes.clone(), folder, ..self.plan.policies[0].clone() }
    }

    pub fn require_unchanged_files(&self) -> Result<()> {
        let files = self.policy_with_all_files().files();
        files.require_unchanged_or("since the search began", "start again with another `--out`")
    }

    /// The policy at each of these settings, named by its values. Its files have to be as they were.
    pub fn policies(&self, settings: &[Vec<f64>]) -> Result<Vec<PolicySpec>> {
        self.require_unchanged_files()?;
        let mut specs = self.with_tables(settings, |top, tables| {
            policies::read_each(tables, &Context::new(top, self.plan.scoring, &self.folder, &self.registry)?)
        })?;
        for (spec, setting) in specs.iter_mut().zip(settings) {
            let values = self.ranges.iter().zip(self.values(setting));
            let values = Vec::from_iter(values.map(|(range, value)| format!("{}={value}", range.key)));
            spec.name = format!("{}[{}]", self.name(), values.join(","));
        }
        Ok(specs)
    }

    /// An experiment with the settings and suites of `plan`, and the policies `start` and `tuned`.
    /// `folder` leads from where it will be saved to where its paths start.
    pub fn to_toml(&self, plan: &Plan, tuned: &[f64], folder: &Path) -> Result<String> {
        let has_paths = !self.plan.policies[0].folder.is_empty()
            || !self.hashes.is_empty()
            || plan.suites.iter().any(|suite| suite.board.is_some());
        let mut text = if has_paths {
            format!("folder = {}\n", toml::Value::from(folder.to_string_lossy().as_ref()))
        } else {
            String::new()
        };
        text += &Plan { baseline: "start".to_owned(), policies: Vec::new(), ..plan.clone() }.to_toml();
        self.with_tables(&[self.start(), tuned.to_vec()], |top, tables| {
            for item in ["invalid", "score"].into_iter().filter_map(|key| top.get(key)) {
                text.insert_str(0, &format!("{} = {}\n", item.key, item.to_toml()?));
            }
            for (name, table) in ["start", "tuned"].into_iter().zip(tables) {
                text += &format!("\n[[policy]]\nname = \"{name}\"\n");
                for item in table.items.iter().filter(|item| item.key != "name") {
                    text += &match item.to_toml()? {
                        toml::Value::Table(group) if item.key == "constants" => {
                            group.iter().map(|(key, value)| format!("{CONSTANT_PREFIX}{key} = {value}\n")).collect()
                        }
                        value => format!("{} = {value}\n", item.key),
                    };
                }
            }
            Ok(text)
        })
    }

    /// Gives `read` the top of the file, and the policy's table once for each setting, without its `suites`.
    fn with_tables<T>(&self, settings: &[Vec<f64>], read: impl FnOnce(&Keys, &[Keys]) -> Result<T>) -> Result<T> {
        let document = keys::parse(&self.text)?;
        let top = Keys::new(&self.text, 0..0, document.get_ref());
        let mut table = tables(&self.text, &top, "policy", "")?.swap_remove(self.table);
        table.items.retain(|item| item.key != "suites");
        let stand_ins = |setting: &Vec<f64>| Vec::from_iter(self.offsets.iter().copied().zip(self.values(setting)));
        let stand_ins: Vec<Vec<StandIn>> = settings.iter().map(stand_ins).collect();
        read(&top, &Vec::from_iter(stand_ins.iter().map(|values| table.clone().with_stand_ins(values))))
    }
}

/// The ranges of a `[[policy]]` table, each paired with its offset in the text.
fn ranges_of(table: &Keys, registry: &Registry) -> Result<Vec<(usize, Range)>> {
    let group = |key: &str| table.get(key).and_then(|item| item.table("").ok()).map_or(Vec::new(), |keys| keys.items);
    let Some(kind) = table.get("kind") else { return Ok(Vec::new()) };
    let mut items: Vec<(Item, Option<&Parameter>)> = Vec::new();
    if kind.elements().is_some() && table.items.iter().any(Item::is_range) {
        policies::refuse_sweeps(table)?;
    } else if policies::is_kind(table, EXTERNAL) || policies::is_kind(table, COMMAND) {
        items.extend(group("params").into_iter().map(|item| (item, None)));
    } else if let Ok(kind) = kind.text().and_then(|name| registry.find(name)) {
        for (prefix, item) in (table.items.iter().map(|item| ("", item.clone())))
            .chain(group("constants").into_iter().map(|item| (CONSTANT_PREFIX, item)))
        {
            if let Ok(parameter) = kind.parameter(&format!("{prefix}{}", item.key)) {
                items.push((item, Some(parameter)));
            }
        }
    }
    items.retain(|(item, _)| item.table("").is_ok());
    if let Some((item, _)) = items.get(MOST_RANGES) {
        return Err(item.error(format!("a policy can have {MOST_RANGES} ranges; give the others one value each")));
    }
    items.iter().map(|(item, parameter)| Ok((item.offset(), Range::read(item, *parameter)?))).collect()
}

fn choose(specs: &[PolicySpec], policy: Option<&str>) -> std::result::Result<usize, String> {
    let known: Vec<&str> = specs.iter().map(|spec| spec.name.as_str()).collect();
    match (policy, known.len()) {
        (_, 0) => Err("no policy has a range to search; in place of a parameter's value, write one such as \
                       `{ from = 0, to = 100 }` or `{ choices = [1, 2] }`"
            .to_owned()),
        (Some(name), _) => names::find(name, &known)
            .ok_or_else(|| format!("there is no policy {} with ranges; {}", quoted(name), suggest(name, &known))),
        (None, 1) => Ok(0),
        (None, _) => {
            let names = Vec::from_iter(known.iter().map(|name| quoted(name)));
            Err(format!("{} all have ranges; name one with `--policy`", listed(&names)))
        }
    }
}

//! A plan written out as an experiment file, which reads back with the same names, sweeps and settings.

use toml::{Table, Value};

use super::{COMMAND, Plan, PolicySpec, Scoring, Suite};

const PARAMS: &str = "params";

/// A `[[suite]]` or `[[policy]]` table to be written, and its sweeps.
#[derive(Clone, PartialEq)]
struct SweptTable {
    table: Table,
    /// The swept keys, starting with the one that varies slowest. The flag is true for a key inside `params`.
    sweeps: Vec<(bool, String)>,
}

impl Plan {
    pub fn to_toml(&self) -> String {
        let Self { seed, max_queries, confidence, luck, keep_games, .. } = self;
        let baseline = Value::from(self.baseline.as_str());
        let of_task =
            self.scoring.map_or_else(|| format!("max_queries = {max_queries}\nluck = {luck}\n"), Scoring::to_toml);
        let mut text = format!(
            "seed = {seed}\n{of_task}baseline = {baseline}\nconfidence = {confidence}\nkeep_games = {keep_games}\n"
        );
        text += &self.question.to_toml();
        let suites =
            self.suites.iter().map(|suite| swept_suite(suite).unwrap_or_else(|| SweptTable::plain(suite.to_toml())));
        let policies = self
            .policies
            .iter()
            .map(|policy| swept_policy(policy).unwrap_or_else(|| SweptTable::plain(policy.to_toml())));
        for (heading, tables) in [("suite", suites.collect()), ("policy", policies.collect())] {
            for SweptTable { table, .. } in join_sweeps(tables) {
                text += &format!("\n[[{heading}]]\n");
                text.extend(table.iter().map(|(key, value)| format!("{key} = {value}\n")));
            }
        }
        text
    }
}

impl SweptTable {
    fn plain(table: Table) -> Self {
        Self { table, sweeps: Vec::new() }
    }

    /// Makes a sweep of one step.
    fn sweep(&mut self, is_param: bool, key: &str, value: Value) -> Option<()> {
        let table = if is_param { self.table.get_mut(PARAMS)?.as_table_mut()? } else { &mut self.table };
        table.insert(key.to_owned(), vec![value].into());
        self.sweeps.push((is_param, key.to_owned()));
        self.sweeps.sort();
        Some(())
    }

    /// The values of one sweep. Depth 0 is the key that varies fastest.
    fn steps(&mut self, depth: usize) -> Option<&mut Vec<Value>> {
        let (is_param, key) = self.sweeps.iter().rev().nth(depth)?;
        let table = if *is_param { self.table.get_mut(PARAMS)?.as_table_mut()? } else { &mut self.table };
        table.get_mut(key)?.as_array_mut()
    }

    /// Appends the values of the `next` table's sweep if the tables differ in nothing else, and says whether it did.
    fn join(&mut self, next: &Self, depth: usize) -> bool {
        let mut next = next.clone();
        let (Some(ours), Some(theirs)) = (self.steps(depth), next.steps(depth)) else { return false };
        // With our steps in place of its own, `next` equals this table unless something else differs.
        let added = std::mem::replace(theirs, ours.clone());
        if *self != next {
            return false;
        }
        self.steps(depth).expect("it has this sweep").extend(added);
        true
    }
}

/// Joins neighbouring tables back into sweeps. It starts with the fastest key, so that they expand in the same order.
fn join_sweeps(mut tables: Vec<SweptTable>) -> Vec<SweptTable> {
    for depth in 0..tables.iter().map(|table| table.sweeps.len()).max().unwrap_or(0) {
        tables.dedup_by(|next, kept| kept.join(next, depth));
    }
    tables
}

/// The suite as one step of its sweep. It is `None` if `games` was swept and `--games` has since replaced the count.
fn swept_suite(suite: &Suite) -> Option<SweptTable> {
    let mut swept = SweptTable::plain(suite.to_toml());
    swept.table.insert("name".to_owned(), suite.family.as_str().into());
    for key in &suite.swept {
        let value = match key.as_str() {
            "games" => {
                let named: u64 = suite.name.rsplit_once("games=")?.1.split([',', ']']).next()?.parse().ok()?;
                (named.checked_next_multiple_of(suite.round())? == suite.games)
                    .then_some(Value::Integer(named as i64))?
            }
            _ => swept.table.get(key)?.clone(),
        };
        swept.sweep(false, key, value)?;
    }
    Some(swept)
}

fn swept_policy(policy: &PolicySpec) -> Option<SweptTable> {
    let mut swept = SweptTable::plain(policy.to_toml());
    swept.table.insert("name".to_owned(), policy.family.as_str().into());
    let is_bot = policy.bot.is_some();
    if is_bot && !policy.parameters.is_empty() {
        if policy.kind != COMMAND {
            swept.table.insert("command".to_owned(), command_with_placeholders(policy)?.into());
        }
        swept.table.insert(PARAMS.to_owned(), Value::try_from(&policy.parameters).ok()?);
    }
    for key in &policy.swept {
        let value = policy.swept_value(key);
        let bare = key.strip_prefix("params.").unwrap_or(key);
        let is_param = is_bot
            && value.as_ref().is_some_and(|value| policy.parameters.get(bare) == Some(value))
            && !policy.swept.contains(&format!("params.{key}"));
        let value = match value {
            Some(value) if is_param || key != "kind" => Value::try_from(value).ok()?,
            _ => swept.table.get(key)?.clone(),
        };
        swept.sweep(is_param, bare, value)?;
    }
    Some(swept)
}

/// Puts each `{key}` back into a bot's command, which is stored with the values filled in. Any occurrence of a value
/// will do, since filling it in gives the same command again.
fn command_with_placeholders(policy: &PolicySpec) -> Option<Vec<String>> {
    let mut command = policy.bot.as_ref()?.command.clone();
    let mut parameters = Vec::from_iter(policy.parameters.iter().map(|(key, value)| (key, value.to_string())));
    parameters.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    // Each value is first replaced by a private-use character. Otherwise a later value could match inside a `{key}`.
    let marks = '\u{f0000}'..;
    for ((_, value), mark) in parameters.iter().zip(marks.clone()) {
        let whole = command.iter().position(|word| word == value);
        let place = whole.or_else(|| command.iter().rposition(|word| word.contains(value)))?;
        let word = &mut command[place];
        let at = word.rfind(value)?;
        word.replace_range(at..at + value.len(), &mark.to_string());
    }
    for ((key, _), mark) in parameters.iter().zip(marks) {
        for word in &mut command {
            *word = word.replace(mark, &format!("{{{key}}}"));
        }
    }
    Some(command)
}

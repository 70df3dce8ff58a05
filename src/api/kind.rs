//! A user's kind of policy, with its parameters.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::policy::{Kind, Parameter, Policy, PolicyFactory, Settings, Value, factory};

type Build = dyn Fn(&Settings) -> Arc<dyn PolicyFactory> + Send + Sync;

/// A [`Policy`] as experiments name it, with the parameters that they may set and sweep.
///
/// Names and keys are made of ASCII letters, digits, `_` and `-`, and start with a letter. The methods panic on any
/// other, on a key that is taken (as `name`, `kind` and `suites` are), and on a default outside its range.
#[must_use]
pub struct PolicyKind {
    name: String,
    revision: u32,
    about: String,
    parameters: Vec<Parameter>,
    build: Box<Build>,
}

impl PolicyKind {
    /// A kind whose policies come from `make`, which is called at least once on every thread.
    ///
    /// Raise `revision` whenever the same parameters would play a different game. Runs record it.
    /// Whether stored games still apply is decided by the program's executable: once that has changed, they are played again.
    pub fn new<P: Policy + 'static>(
        name: &str,
        revision: u32,
        make: impl Fn(&Parameters) -> P + Send + Sync + 'static,
    ) -> Self {
        assert_is_word(name);
        let make = Arc::new(make);
        let build = Box::new(move |settings: &Settings| {
            let make = Arc::clone(&make);
            let parameters = Parameters(settings.clone());
            factory(move || make(&parameters))
        });
        Self { name: name.to_owned(), revision, about: String::new(), parameters: Vec::new(), build }
    }

    /// Sets the line that `list` shows.
    pub fn about(self, about: &str) -> Self {
        Self { about: about.to_owned(), ..self }
    }

    /// Adds a parameter that takes a whole number.
    pub fn integer(self, key: &str, default: i64, range: RangeInclusive<i64>, about: &str) -> Self {
        self.with(Parameter::integer(key, default, [*range.start(), *range.end()], about))
    }

    /// Adds a parameter that takes any number.
    pub fn number(self, key: &str, default: f64, range: RangeInclusive<f64>, about: &str) -> Self {
        self.with(Parameter::number(key, default, [*range.start(), *range.end()], about))
    }

    /// Adds a parameter that takes one of `words`. The first is the default.
    pub fn choice(self, key: &str, words: &'static [&'static str], about: &str) -> Self {
        assert!(!words.is_empty(), "`{key}` needs a word to choose");
        self.with(Parameter::choice(key, words, about))
    }

    pub(super) fn into_kind(self) -> Kind {
        let Self { name, revision, about, parameters, build } = self;
        Kind::new(&name, revision, &about, parameters, move |settings| Ok(build(settings)))
    }

    fn with(mut self, parameter: Parameter) -> Self {
        let key = parameter.key.as_str();
        assert_is_word(key);
        let is_taken =
            ["name", "kind", "suites"].contains(&key) || self.parameters.iter().any(|other| other.key == key);
        assert!(!is_taken, "`{}` already has a key `{key}`; give the parameter another", self.name);
        if let Err(problem) = parameter.accept(&parameter.default) {
            panic!("the default is out of range: {problem}");
        }
        self.parameters.push(parameter);
        self
    }
}

fn assert_is_word(word: &str) {
    let is_word = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    assert!(is_word, "{word:?} cannot be a name or a key; start with a letter, and use letters, digits, `_` and `-`");
}

/// The values that one policy of an experiment has for the parameters of its [`PolicyKind`], checked and complete.
///
/// The methods panic on a key that the kind did not add by the method of the same name.
#[derive(Clone, Debug)]
pub struct Parameters(Settings);

impl Parameters {
    /// The value of a parameter that takes a whole number.
    pub fn integer(&self, key: &str) -> i64 {
        match self.0.values.get(key) {
            Some(&Value::Integer(value)) => value,
            _ => undeclared(key, "integer"),
        }
    }

    /// The value of a parameter that takes any number.
    pub fn number(&self, key: &str) -> f64 {
        self.0.values.get(key).and_then(Value::as_number).unwrap_or_else(|| undeclared(key, "number"))
    }

    /// The chosen word, spelled as the kind spells it.
    pub fn choice(&self, key: &str) -> &str {
        match self.0.values.get(key) {
            Some(Value::Text(word)) => word,
            _ => undeclared(key, "choice"),
        }
    }
}

fn undeclared(key: &str, method: &str) -> ! {
    panic!("the policy asks for `{key}`; add that parameter with `PolicyKind::{method}`")
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::api::Lab;
    use crate::base::streams::Rng;
    use crate::maze::{Action, Coin, Die, Maze};

    struct Mover;

    impl Policy for Mover {
        fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
            Coin::Move
        }

        fn choose_die(&mut self, _: &Maze, _: Action, _: &mut Rng) -> Die {
            Die::Four
        }
    }

    fn mover(name: &str) -> PolicyKind {
        PolicyKind::new(name, 1, |_| Mover)
    }

    #[test]
    fn a_policy_is_made_from_set_values_and_defaults() {
        let (tell, told) = mpsc::channel();
        let kind = PolicyKind::new("mine", 4, move |set| {
            tell.send((set.integer("depth"), set.number("fear"), set.choice("mood").to_owned())).unwrap();
            Mover
        });
        let kind = kind.integer("depth", 1, 1..=3, "").number("fear", 0.5, 0.0..=1.0, "");
        let lab = Lab::new().register(kind.choice("mood", &["calm", "bold"], ""));
        let kind = lab.registry.find("mine").unwrap();
        kind.build(&kind.settings(&["depth=3", "mood=BOLD"]).unwrap()).unwrap().player();
        assert_eq!((kind.revision, told.recv().unwrap()), (4, (3, 0.5, "bold".to_owned())));
    }

    #[test]
    #[should_panic(expected = "already a policy kind `Random`")]
    fn a_built_in_name_is_refused() {
        let _ = Lab::new().register(mover("Random"));
    }

    #[test]
    #[should_panic(expected = "cannot be a name")]
    fn a_name_that_a_spreadsheet_would_run_is_refused() {
        let _ = mover("=mine");
    }

    #[test]
    #[should_panic(expected = "already has a key `suites`")]
    fn a_key_of_the_experiment_file_is_refused() {
        let _ = mover("mine").integer("suites", 1, 1..=2, "");
    }

    #[test]
    #[should_panic(expected = "the default is out of range")]
    fn a_default_outside_its_range_is_refused() {
        let _ = mover("mine").number("fear", 2.0, 0.0..=1.0, "");
    }
}

//! A replay as one HTML page. The script is handed the effect of every query, and the value of every outcome.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use super::reason::in_hundredths;
use super::reason_view::{DIAGRAM_KEY, blank_reason};
use super::{Playthrough, Presenter, Recording, Replay, Step, TurningPoints, counted, pair, result, source};
use crate::base::home::without_home;
use crate::base::outcome::Outcome;
use crate::base::outputs::has_mark;
use crate::base::text::grouped;
use crate::maze::{Action, Coin, Die, Direction, Maze};
use crate::policy::{Costs, RandomPlay, Reference};

pub(in crate::report) const STYLE: &str = include_str!("viewer.css");
/// The script of a page that holds its viewers in templates.
pub(in crate::report) const ROUTER: &str = include_str!("router.js");
const SCRIPTS: [&str; 7] = [
    include_str!("game.js"),
    include_str!("board.js"),
    include_str!("strip.js"),
    include_str!("reason.js"),
    include_str!("diagram.js"),
    include_str!("side.js"),
    include_str!("controls.js"),
];

/// The viewer of one game, as a page. The queries come first, since the rest is known only once they are played.
pub(crate) struct Page {
    replay: Replay,
    held: Option<Held>,
}

/// What a viewer holds of a game.
struct Held {
    start: Maze,
    /// The queries of the longer game, counted from 0.
    queries: Range<u64>,
    /// The first query in which two policies choose differently.
    disagreement: Option<u64>,
}

impl Page {
    pub fn new(replay: Replay) -> Self {
        Self { replay, held: None }
    }

    /// Whether a file is such a page, from any release. The other pages of the lab have other titles.
    pub fn is_in(file: &Path) -> bool {
        has_mark(file, r#"<meta name="generator" content="maze-lab "#) && has_mark(file, " board</title>")
    }

    /// Takes note of each policy's next recording, and returns the elements that hold them.
    fn queries(&mut self, recordings: &[&Recording]) -> Markup {
        let first = recordings[0].first;
        let start = || Held { start: recordings[0].start.clone(), queries: first..first, disagreement: None };
        let held = self.held.get_or_insert_with(start);
        held.queries.end = recordings.iter().map(|recording| recording.end()).max().unwrap_or(first);
        let offset = first - held.queries.start;
        html! {
            @for (side, recording) in recordings.iter().enumerate() {
                script.steps type="text/plain" data-side=(side) { (pack_steps(recording)) }
                script.values type="text/plain" data-side=(side) { (pack_outcomes(recording)) }
                @if recording.has_own_costs() {
                    script.own type="text/plain" data-side=(side) data-offset=(offset) { (pack_own_costs(recording)) }
                }
            }
        }
    }

    /// The viewer of the queries that it has been given. `remedy` says how to see any others.
    fn viewer(&self, sides: &[Playthrough], remedy: Markup) -> Markup {
        let replay = &self.replay;
        let held = self.held.as_ref().expect("every game has a recording");
        html! {
            div.viewer.versus[sides.len() > 1] {
                header {
                    h1 { (replay.policies.join(" versus ")) }
                    p { "Replay of " (replay.setting()) }
                    p.legend {
                        span.is-piece { "piece" } span.is-finish { "finish" }
                        span.is-hit { "block hit" } span.is-coming { "block to come" }
                    }
                    p.rules { (RULES) }
                    noscript { p { "The viewer needs JavaScript." } }
                }
                main {
                    div.sides {
                        @for (policy, side) in replay.policies.iter().zip(sides) {
                            (panel(policy, side, replay.reference, &held.queries, &remedy))
                        }
                    }
                    section.glossary { h2 { "How to read this" } (glossary(replay.reference.is_estimate())) }
                }
                (controls(held.disagreement, agreement(sides, &held.queries)))
                // It holds numbers and the lab's own words, so nothing in it can close the element.
                script #data type="application/json" { (PreEscaped(data(held, sides).to_string())) }
            }
        }
    }
}

impl Presenter for Page {
    fn write_queries(&mut self, out: &mut dyn Write, recordings: &[Recording]) -> io::Result<()> {
        if self.held.is_none() {
            let title = format!("{}: {}", self.replay.policies.join(" versus "), self.replay.setting());
            write!(out, "{}", opening(&without_home(&title), "").0)?;
        }
        let queries = self.queries(&Vec::from_iter(recordings));
        if let Some(held) = self.held.as_mut().filter(|held| held.disagreement.is_none()) {
            held.disagreement = Recording::first_disagreement(recordings).map(|step| recordings[0].first + step as u64);
        }
        write!(out, "{}", queries.0)
    }

    fn write_end(&mut self, out: &mut dyn Write, sides: &[Playthrough]) -> io::Result<()> {
        let viewer = self.viewer(sides, html! { code { "--all" } " keeps every one." });
        write!(out, "{}{}", without_home(&viewer.0), closing("openViewer(document.body);").0)
    }
}

/// The viewer of one recording, to go inside another page. `command` shows the whole game.
pub(in crate::report) fn embedded(replay: Replay, recording: &Recording, side: &Playthrough, command: &str) -> Markup {
    let mut page = Page::new(replay);
    // The turning points of the whole game may all lie outside this part of it.
    let mut side = Playthrough { turning_points: TurningPoints::default(), ..side.clone() };
    for (query, step) in (recording.first + 1..).zip(&recording.steps) {
        side.turning_points.consider(query, &step.assessment);
    }
    html! {
        (page.queries(&[recording]))
        (page.viewer(&[side], html! { code { (command) } " has every one." }))
    }
}

/// The start of a page, up to the content of its body. `style` is added to the viewer's own.
pub(in crate::report) fn opening(title: &str, style: &str) -> Markup {
    html! {
        (DOCTYPE)
        (PreEscaped(r#"<html lang="en">"#))
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="generator" content={ "maze-lab " (env!("CARGO_PKG_VERSION")) };
            link rel="icon" href="data:,";
            title { (title) }
            style { (PreEscaped(STYLE)) (PreEscaped(style)) }
        }
        (PreEscaped("<body>"))
    }
}

/// The end of a page, with the viewer's scripts and the one that starts them.
pub(in crate::report) fn closing(start: &str) -> Markup {
    html! {
        script type="module" { @for script in SCRIPTS { (PreEscaped(script)) } (PreEscaped(start)) }
        (PreEscaped("</body></html>"))
    }
}

pub(in crate::report) const RULES: &str = "In each query the player picks a coin, whose toss gives an action, and \
    then a die, whose roll gives its direction. The piece has to stop on the finish, in as few queries as it can.";

pub(in crate::report) fn glossary(has_estimates: bool) -> Markup {
    html! {
        dl {
            dt { "Coins" }
            dd {
                "COIN1 moves: SLIDE goes on until a block or the edge stops the piece, and RAM then pushes that block \
                 along. COIN2 edits: PLACE puts a block next to the piece, and REMOVE takes one away."
            }
            dt { "Dice" }
            dd { "DICE1 has the four straight directions. DICE2 has those and the four diagonal ones." }
            dt { "Cost" }
            dd {
                "The queries still to come after a choice, on average, with the best play from then on. Lower is \
                 better. Under “own unit” are the policy's own costs, which compare only with each other."
            }
            dt { "Regret" }
            dd { "The queries that a choice loses: its cost, less that of the better option. Such a choice is red." }
            dt { "Luck" }
            dd { "The queries that the throws saved, against average throws. Bad luck is negative." }
            @if has_estimates {
                dt { "Estimates" }
                dd {
                    "These figures are not exact: they are estimated by champion, the strongest built-in policy, which \
                     cannot see its own mistakes. What its estimates missed in a game is counted as unforeseen."
                }
            }
        }
    }
}

/// One policy's half of the viewer. The script fills in the board and the current query.
fn panel(policy: &str, side: &Playthrough, reference: Reference, held: &Range<u64>, remedy: &Markup) -> Markup {
    let class = |name: &str| name.replace(' ', "-");
    let (total, terms) = side.equation(reference);
    let points = side.turning_points.in_order();
    html! {
        section.side {
            div.title {
                h2 { (policy) }
                span.result.(side.played.outcome.name()) { (result(&side.played)) }
                @if side.account.queries > 0 {
                    p.account {
                        (total)
                        @for (sign, amount, name) in terms {
                            " " span.(class(name)) { (sign) " " b { (amount) } " " (name) }
                        }
                        ", by " (source(reference))
                    }
                }
            }
            svg.board role="img" {}
            div.query {
                div.throws {
                    div.throw { span.coin {} p { small.coin-name {} b.face {} } }
                    div.throw {
                        svg.die viewBox="-15 -15 30 30" aria-hidden="true" {}
                        p { small.die-name {} b.direction {} }
                    }
                }
                p.effect {}
                (choices(reference))
                p.figures {
                    span { "Regret of the coin " b.coin-regret {} }
                    span { "Regret of the die " b.die-regret {} }
                    span { "Luck " b.query-luck {} }
                    button.to-reasons { "Why? ↓" }
                }
                p.random-play {}
            }
            figure.strip {
                figcaption { span {} button.to-end { "To its end" } }
                div.plot {
                    canvas {}
                    @for point in &points {
                        i.(class(point.kind)) data-query=(point.stretch.first) data-last=(point.stretch.last) {}
                    }
                    div.cursor {}
                }
                @if !points.is_empty() {
                    p.turning-points {
                        span { "Turning points" }
                        @for point in &points {
                            button.(class(point.kind)) data-query=(point.stretch.first) {
                                (point.place()) ": " (point.words())
                            }
                        }
                    }
                }
            }
            div.reasons {
                @for choice in ["coin", "die"] { section { h3 { "The choice of " (choice) span {} } (blank_reason()) } }
                p.key { (DIAGRAM_KEY) }
            }
            div.remarks {
                @for remark in &side.remarks { p { (remark) } }
                @if held.start > 0 || held.end < side.played.queries() {
                    p { "This page holds queries " (grouped(held.start + 1)) " to " (grouped(held.end)) "; " (remedy) }
                }
            }
        }
    }
}

/// The empty table of costs, with a row for each option in the order of `Costs::all`.
fn choices(reference: Reference) -> Markup {
    let coins = Coin::ALL.map(Coin::name).into_iter().zip(["move", "edit"]);
    let dice = Die::ALL.map(Die::name).into_iter().zip(["4 ways", "8 ways"]);
    html! {
        table.choices {
            thead {
                tr {
                    th scope="col" { "Cost" }
                    th scope="col" { @if reference.is_estimate() { "estimate" } @else { "exact" } }
                    th.own-cost scope="col" { "own unit" }
                }
            }
            tbody {
                @for (option, gloss) in coins.chain(dice) {
                    tr { th scope="row" { (option) " " small { (gloss) } } td.cost {} td.own-cost {} }
                }
            }
        }
    }
}

/// What to say of two games in which no query differs. One of them may have ended early, or gone on past the page.
fn agreement(sides: &[Playthrough], held: &Range<u64>) -> Option<String> {
    let [one, other] = sides else { return None };
    let compared = one.played.queries().min(other.played.queries()).min(held.end);
    let is_whole = |side: &Playthrough| side.played.outcome == Outcome::Won && side.played.queries() == compared;
    Some(match compared {
        0 => "No query to compare".to_owned(),
        _ if is_whole(one) && is_whole(other) => "No disagreement".to_owned(),
        _ => format!("Alike in the first {}", counted(compared)),
    })
}

fn controls(disagreement: Option<u64>, agreement: Option<String>) -> Markup {
    let button = |id: &str, label: &str, icon: &str| {
        html! {
            button id=(id) title=(label) aria-label=(label) {
                svg viewBox="0 0 16 16" aria-hidden="true" { path d=(icon) {} }
            }
        }
    };
    html! {
        footer {
            div.track {
                input #slider type="range" min="0" value="0" autocomplete="off" aria-label="Query";
                @if disagreement.is_some() { span #fork-mark {} }
            }
            div.buttons {
                (button("first", "To the start (Home)", "M3 3h2v10H3zM13 3v10L6 8z"))
                (button("back", "Step back (←)", "M10 2.5 11.4 4l-4 4 4 4L10 13.5 4.5 8z"))
                (button("play", "Play or pause (Space)", "M4.5 2.5v11L13.5 8z"))
                (button("forward", "Step forward (→)", "M6 2.5 4.6 4l4 4-4 4L6 13.5 11.5 8z"))
                (button("last", "To the end (End)", "M11 3h2v10h-2zM3 3v10l7-5z"))
            }
            label.counter {
                "Query " input #query type="number" inputmode="numeric" autocomplete="off"; span #total {}
            }
            select #speed aria-label="Queries a second" title="Speed (+ and −)" {
                @for speed in [1, 2, 5, 20, 100, 1_000, 10_000] {
                    option value=(speed) selected[speed == 2] { (grouped(speed)) " / s" }
                }
            }
            @if let Some(index) = disagreement {
                button #fork title="To the first disagreement (D)" {
                    "First disagreement: " (grouped(index + 1))
                }
            } @else if let Some(agreement) = agreement {
                span.alike { (agreement) }
            }
            p.keys {
                kbd { "Space" } " play " kbd { "←" } kbd { "→" } " step " kbd { "T" } " turning point"
            }
        }
    }
}

/// What the script needs to know of the game, besides its queries.
fn data(Held { start, queries, disagreement }: &Held, sides: &[Playthrough]) -> serde_json::Value {
    let side = |side: &Playthrough| json!({ "queries": side.played.queries(), "outcome": side.played.outcome.name() });
    json!({
        "first": queries.start,
        "rows": start.board().rows(),
        "piece": pair(start.piece()),
        "finish": pair(start.finish()),
        "actions": Action::ALL.map(Action::name),
        "directions": Direction::ALL.map(|way| json!({ "name": way.name(), "offset": way.offset() })),
        "coins": Coin::ALL.map(Coin::name),
        "dice": Die::ALL.map(|die| json!({ "name": die.name(), "faces": die.faces().len() })),
        "randomPlay": RandomPlay::ALL.map(|play| json!({ "name": play.name(), "extent": play.extent() })),
        "disagreement": disagreement,
        "sides": sides.iter().map(side).collect::<Vec<_>>(),
    })
}

/// Packs each query into 27 bytes, which `game.js` unpacks:
///
/// - One byte `rraadwww`: the kind of random play (0 for none), the action, the die and the direction.
/// - The row and column of the piece afterwards, of the cell that lost a block and of the cell that got one.
///   `0 0` is no cell.
/// - The four costs and the luck, as little-endian floats.
fn pack_steps(recording: &Recording) -> PreEscaped<String> {
    let mut maze = recording.start.clone();
    let mut bytes = Vec::new();
    for &Step { query, assessment, random_play, .. } in &recording.steps {
        let mut effect = maze.effect(query.action, query.direction);
        let rammed = (query.action == Action::Ram).then(|| maze.rammed(query.direction)[0]);
        let rammed = rammed.filter(|&cell| maze.contains(cell));
        maze.apply(effect);
        // A rammed block that cannot move leaves its cell and comes back to it, as in the protocol.
        effect.emptied = effect.emptied.or(rammed);
        effect.filled = effect.filled.or(rammed);
        let random_play = random_play.map_or(0, |play| play as u8 + 1);
        bytes.push(random_play << 6 | (query.action as u8) << 4 | (query.die as u8) << 3 | query.direction as u8);
        bytes.extend(
            [Some(effect.piece), effect.emptied, effect.filled].iter().flat_map(|cell| cell.map_or([0; 2], pair)),
        );
        bytes.extend(assessment.costs.all().into_iter().chain([assessment.luck as f32]).flat_map(f32::to_le_bytes));
    }
    PreEscaped(BASE64_STANDARD.encode(bytes))
}

/// Packs the 32 outcomes of each query. A first byte counts those that follow, and is 0 if the query before had the same.
/// Each outcome is its step from the one before, in hundredths of a query, as a zigzag varint.
fn pack_outcomes(recording: &Recording) -> PreEscaped<String> {
    let mut bytes = Vec::new();
    let mut last = None;
    for outcomes in recording.steps.iter().map(|step| &step.assessment.outcomes) {
        let start = bytes.len();
        bytes.push(0);
        if last.replace(outcomes) == Some(outcomes) {
            continue;
        }
        let mut before = 0;
        for &value in in_hundredths(outcomes).as_flattened() {
            let step = value - std::mem::replace(&mut before, value);
            let mut zigzag = step << 1 ^ step >> 63;
            while zigzag >= 0x80 {
                bytes.push(zigzag as u8 | 0x80);
                zigzag >>= 7;
            }
            bytes.push(zigzag as u8);
        }
        bytes[start] = (bytes.len() - start - 1) as u8;
    }
    PreEscaped(BASE64_STANDARD.encode(bytes))
}

/// Packs the policy's own costs as four little-endian floats a query. They are NaN where it gave none.
fn pack_own_costs(recording: &Recording) -> PreEscaped<String> {
    let costs = recording.steps.iter().flat_map(|step| step.own.map_or([f32::NAN; 4], Costs::all));
    PreEscaped(BASE64_STANDARD.encode(Vec::from_iter(costs.flat_map(f32::to_le_bytes))))
}

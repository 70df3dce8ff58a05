//! A replay as one HTML page. The script knows no rule of the game: it is handed the effect of every query.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use super::{Recording, Replay, Side, result};
use crate::maze::{Action, Cell, Coin, Die, Direction, Maze};
use crate::text::grouped;

const STYLE: &str = include_str!("viewer.css");
const SCRIPTS: [&str; 3] = [include_str!("game.js"), include_str!("side.js"), include_str!("controls.js")];

pub(crate) fn page(replay: &Replay) -> String {
    let names: Vec<&str> = replay.sides.iter().map(|side| side.policy.as_str()).collect();
    let title = names.join(" versus ");
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="generator" content={ "maze-lab " (env!("CARGO_PKG_VERSION")) };
                link rel="icon" href="data:,";
                title { (title) ": " (replay.setting()) }
                style { (PreEscaped(STYLE)) }
            }
            body.versus[replay.sides.len() > 1] {
                header {
                    h1 { (title) }
                    p { "Replay of " (replay.setting()) }
                    p.legend {
                        span.is-piece { "piece" } span.is-finish { "finish" }
                        span.is-hit { "block hit" } span.is-coming { "block to come" }
                    }
                    noscript { p { "The viewer needs JavaScript." } }
                }
                main { @for side in &replay.sides { (panel(side)) } }
                (controls(replay))
                // It holds numbers, base64 and the protocol's words, so nothing in it can close the element.
                script #data type="application/json" { (PreEscaped(data(replay).to_string())) }
                script type="module" { @for script in SCRIPTS { (PreEscaped(script)) } }
            }
        }
    };
    page.into_string()
}

fn panel(side: &Side) -> Markup {
    let recorded = side.recording.steps.len() as u64;
    html! {
        section.side {
            div.title {
                h2 { (side.policy) }
                span.result.(side.played.outcome.name()) { (result(&side.played)) }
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
                (choices(side.recording.has_opinions()))
            }
            figure.course { figcaption {} div.plot { canvas {} div.cursor {} } }
            div.remarks {
                @for remark in &side.remarks { p { (remark) } }
                @if recorded < side.played.queries() {
                    p { "This page holds the first " (grouped(recorded)) " queries; --all keeps every one." }
                }
            }
        }
    }
}

fn choices(has_opinions: bool) -> Markup {
    html! {
        table.choices {
            caption {
                @if has_opinions { "Its own costs; lower is better." }
                @else { "This policy gives no costs." }
            }
            thead { tr { td {} @for die in Die::ALL { th scope="col" { (die) } } } }
            @for coin in Coin::ALL {
                tbody {
                    tr.coin-row { th scope="rowgroup" { (coin) } td colspan="2" {} }
                    @for action in coin.faces() { tr.face-row { th scope="row" { (action) } td {} td {} } }
                }
            }
        }
    }
}

fn controls(replay: &Replay) -> Markup {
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
                input #slider type="range" min="0" value="0" aria-label="Query";
                @if replay.first_disagreement().is_some() { span #fork-mark {} }
            }
            div.buttons {
                (button("first", "To the start (Home)", "M3 3h2v10H3zM13 3v10L6 8z"))
                (button("back", "Step back (←)", "M10 2.5 11.4 4l-4 4 4 4L10 13.5 4.5 8z"))
                (button("play", "Play or pause (Space)", "M4.5 2.5v11L13.5 8z"))
                (button("forward", "Step forward (→)", "M6 2.5 4.6 4l4 4-4 4L6 13.5 11.5 8z"))
                (button("last", "To the end (End)", "M11 3h2v10h-2zM3 3v10l7-5z"))
            }
            label.counter {
                "Query " input #query type="number" min="1" inputmode="numeric"; span #total {}
            }
            select #speed aria-label="Queries a second" title="Speed (+ and −)" {
                @for speed in [1, 2, 5, 20, 100, 1_000, 10_000] {
                    option value=(speed) selected[speed == 2] { (grouped(speed)) " / s" }
                }
            }
            @if let Some(index) = replay.first_disagreement() {
                button #fork title="To the first disagreement (D)" {
                    "First disagreement: " (grouped(index as u64 + 1))
                }
            } @else if replay.sides.len() > 1 {
                span.alike { "No disagreement" }
            }
            p.keys {
                kbd { "Space" } " play " kbd { "←" } kbd { "→" } " step " kbd { "Shift" } " ten " kbd { "+" } kbd { "−" } " speed"
            }
        }
    }
}

fn data(replay: &Replay) -> serde_json::Value {
    let start = &replay.start;
    let side = |side: &Side| {
        json!({
            "queries": side.played.queries(),
            "outcome": side.played.outcome.name(),
            "steps": BASE64_STANDARD.encode(pack_steps(start, &side.recording)),
            "costs": side.recording.has_opinions().then(|| BASE64_STANDARD.encode(pack_costs(&side.recording))),
        })
    };
    json!({
        "rows": start.board().rows(),
        "piece": pair(start.piece()),
        "finish": pair(start.finish()),
        "actions": Action::ALL.map(Action::name),
        "directions": Direction::ALL.map(|way| json!({ "name": way.name(), "offset": way.offset() })),
        "coins": Coin::ALL.map(Coin::name),
        "dice": Die::ALL.map(|die| json!({ "name": die.name(), "faces": die.faces().len() })),
        "disagreement": replay.first_disagreement(),
        "sides": replay.sides.iter().map(side).collect::<Vec<_>>(),
    })
}

fn pair(cell: Cell) -> [u8; 2] {
    [cell.row() as u8, cell.column() as u8]
}

/// Seven bytes a query: the throws as bits `aadwww` (action, die, direction), then the row and column of the piece
/// afterwards, of the cell that lost a block and of the cell that got one. `0 0` is no cell.
fn pack_steps(start: &Maze, recording: &Recording) -> Vec<u8> {
    let mut maze = start.clone();
    let mut bytes = Vec::new();
    for query in recording.steps.iter().map(|step| step.query) {
        let mut effect = maze.effect(query.action, query.direction);
        let rammed = (query.action == Action::Ram).then(|| maze.rammed(query.direction)[0]);
        let rammed = rammed.filter(|&cell| maze.contains(cell));
        maze.apply(effect);
        // A rammed block that cannot move leaves its cell and comes back to it, as in the protocol.
        (effect.emptied, effect.filled) = (effect.emptied.or(rammed), effect.filled.or(rammed));
        bytes.push((query.action as u8) << 4 | (query.die as u8) << 3 | query.direction as u8);
        bytes.extend(
            [Some(effect.piece), effect.emptied, effect.filled].iter().flat_map(|cell| cell.map_or([0; 2], pair)),
        );
    }
    bytes
}

/// Ten little-endian floats a query: both coins, then both dice for each action. NaN is no opinion.
fn pack_costs(recording: &Recording) -> Vec<u8> {
    let mut costs = Vec::new();
    for opinion in recording.steps.iter().map(|step| step.opinion) {
        costs.extend(Coin::ALL.map(|coin| opinion.map(|opinion| opinion.coin_cost(coin))));
        for action in Action::ALL {
            costs.extend(Die::ALL.map(|die| opinion.map(|opinion| opinion.die_cost(action, die))));
        }
    }
    costs.into_iter().flat_map(|cost| cost.unwrap_or(f32::NAN).to_le_bytes()).collect()
}

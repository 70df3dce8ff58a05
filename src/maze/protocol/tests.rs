use super::*;
use crate::base::streams::Rng;
use crate::base::text::Text;
use crate::maze::{Action, Boards, Coin, Dealer, Die, Direction, Ends, Game, Maze, Query};

const JUDGE: &str = include_str!("../../../tests/fixtures/sample.judge.txt");
const PLAYER: &str = include_str!("../../../tests/fixtures/sample.player.txt");

fn verified(stream: &str) -> Result<u64, String> {
    verify(&Text::new("game.txt", stream)).map_err(|error| error.to_string())
}

fn sample_with(line: usize, replacement: &str) -> String {
    let mut lines: Vec<&str> = JUDGE.lines().collect();
    lines[line - 1] = replacement;
    lines.join("\n")
}

#[test]
fn the_samples_throws_give_its_stream_byte_for_byte() {
    let mut maze: Maze = JUDGE.lines().take(8).collect::<Vec<_>>().join("\n").parse().unwrap();
    let throws = JUDGE.lines().filter_map(Action::from_name).zip(JUDGE.lines().filter_map(Direction::from_name));
    let choices = PLAYER.lines().filter_map(Coin::from_name).zip(PLAYER.lines().filter_map(Die::from_name));
    let mut lines = JudgeLines::opening(&maze);
    for ((action, direction), (coin, die)) in throws.zip(choices) {
        assert!(coin.faces().contains(&action) && die.faces().contains(&direction));
        lines.query(&maze, Query { action, die, direction });
        maze.act(action, direction);
    }
    assert_eq!(lines.as_str(), JUDGE);
}

#[test]
fn the_sample_is_a_win_in_ten_queries_however_it_is_spaced() {
    for separator in ["\n", " ", " \r\n\r\n\t"] {
        assert_eq!(verified(&JUDGE.replace('\n', separator)), Ok(10));
    }
}

#[test]
fn a_wrong_cell_is_blamed_on_its_own_line() {
    let cells = JUDGE.lines().zip(1..).skip(8).filter(|(line, _)| line.contains(' '));
    let numbers: Vec<usize> = cells.map(|(_, number)| number).collect();
    assert_eq!(numbers.len(), 18);
    for number in numbers {
        for wrong in ["2 2", "-1 2", "two", "258 1", "1 99999999999999999999"] {
            let message = verified(&sample_with(number, wrong)).unwrap_err();
            assert!(message.starts_with(&format!("game.txt, line {number}: ")), "{message}");
        }
    }
}

#[test]
fn each_breach_is_told_with_its_rule() {
    let breaches = [
        (8, "1 1", "the piece cannot start at `1 1`"),
        (8, "4 3", "the piece cannot start at `4 3`"),
        (8, "6 1", "the piece cannot start at `6 1`"),
        (9, "JUMP", "in query 1, `JUMP` is not a face of a coin"),
        (10, "UP", "in query 1, `UP` is not a direction"),
        (11, "-1 -1", "the judge says `-1 -1`, but PLACE W from 1 5 leaves the piece at 1 5"),
        (15, "5 5", "RAM S from 1 5 meets no block, so the first cell outside, 6 5, comes twice"),
        (19, "5 2", "in query 3, the judge says `5 2`, but RAM W from 5 5 meets the block at 5 3"),
        (20, "5 2", "RAM W from 5 5 leaves the block at 5 1"),
        (46, "4 3", "SLIDE E from 4 1 ends on the finish, which is `-1 -1`"),
        (46, "-1 -1 SLIDE", "`SLIDE` follows `-1 -1`"),
    ];
    for (line, replacement, rule) in breaches {
        let message = verified(&sample_with(line, replacement)).unwrap_err();
        assert!(message.contains(&format!("line {line}: ")) && message.contains(rule), "{message}");
    }
}

#[test]
fn a_stream_cut_anywhere_says_that_it_ends_early() {
    let words: Vec<&str> = JUDGE.split_whitespace().collect();
    for kept in 0..words.len() {
        let message = verified(&words[..kept].join(" ")).unwrap_err();
        assert!(message.contains("the stream ends before"), "{message}");
    }
}

#[test]
fn a_game_that_starts_on_the_finish_is_won_at_once() {
    let maze: Maze = "3 ... ... ... 2 2 2 2".parse().unwrap();
    let stream = JudgeLines::opening(&maze);
    assert_eq!(stream.as_str(), "3\n...\n...\n...\n2 2\n-1 -1\n");
    assert_eq!(verified(stream.as_str()), Ok(0));
}

#[test]
fn whatever_the_judge_writes_verifies() {
    let dealer = Dealer::new(1, Boards::Scatter { size: 5, density: 0.3, ends: Ends::default() }, 1);
    let mut rng = Rng::from_seed(1);
    for number in 0..200 {
        let mut game = Game::new(&dealer.deal(number), u64::MAX);
        let mut lines = JudgeLines::opening(game.maze());
        while game.outcome().is_none() {
            let action = game.toss(Coin::ALL[rng.below(2)]);
            let query = game.roll(action, Die::ALL[rng.below(2)]);
            lines.query(game.maze(), query);
            game.complete(query);
        }
        assert_eq!(verified(lines.as_str()), Ok(game.queries()));
    }
}

#[test]
fn a_mangled_stream_gets_a_verdict_and_no_panic() {
    let mut pool: Vec<&str> = JUDGE.split_whitespace().collect();
    pool.extend(["0", "41", "255", "256", "-2", "é", "", "18446744073709551616"]);
    let mut rng = Rng::from_seed(2);
    for _ in 0..5000 {
        let mut words: Vec<&str> = JUDGE.split_whitespace().collect();
        for _ in 0..=rng.below(3) {
            let place = rng.below(words.len());
            words[place] = pool[rng.below(pool.len())];
        }
        if let Err(message) = verified(&words.join("\n")) {
            assert!(message.starts_with("game.txt, line "), "{message}");
        }
    }
}

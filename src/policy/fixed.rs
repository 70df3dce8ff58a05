//! `fixed`: the same coin and die in every query.

use super::{Kind, Parameter, Policy, Settings, factory};
use crate::base::streams::Rng;
use crate::maze::{Action, Coin, Die, Maze};

pub(super) fn kind() -> Kind {
    let parameters = vec![
        Parameter::choice("coin", &["COIN1", "COIN2"], "The coin to toss"),
        Parameter::choice("die", &["DICE1", "DICE2"], "The die to roll"),
    ];
    Kind::new("fixed", 1, "Always picks the same coin and the same die", parameters, |settings| {
        let fixed = Fixed::new(settings);
        Ok(factory(move || fixed))
    })
}

#[derive(Clone, Copy)]
struct Fixed {
    coin: Coin,
    die: Die,
}

impl Fixed {
    fn new(settings: &Settings) -> Self {
        Self {
            coin: Coin::from_name(settings.text("coin")).expect("the choices are coins"),
            die: Die::from_name(settings.text("die")).expect("the choices are dice"),
        }
    }
}

impl Policy for Fixed {
    fn choose_coin(&mut self, _: &Maze, _: &mut Rng) -> Coin {
        self.coin
    }

    fn choose_die(&mut self, _: &Maze, _: Action, _: &mut Rng) -> Die {
        self.die
    }
}

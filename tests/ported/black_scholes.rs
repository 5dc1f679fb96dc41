//! Prices of European options by the Black-Scholes formula, which is one of the examples of OpenJDK's HAT.

use std::f32::consts::PI;

use zehat::prelude::*;

#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
struct Contract {
    spot: f32,
    strike: f32,
    years: f32,
}

#[derive(Clone, Copy, Debug, Default, Element)]
#[repr(C)]
struct Prices {
    call: f32,
    put: f32,
}

#[derive(Clone, Copy, DeviceType)]
struct Market {
    rate: f32,
    volatility: f32,
}

/// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
#[device]
fn normal_cdf(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 5] = [0.319_381_53, -0.356_563_78, 1.781_477_9, -1.821_255_9, 1.330_274_5];
    let t = 1.0 / (1.0 + 0.231_641_9 * x.abs());
    let mut series = 0.0;
    for coefficient in COEFFICIENTS.iter().rev() {
        series = (series + coefficient) * t;
    }
    let tail = (-0.5 * x * x).exp() / (2.0 * PI).sqrt() * series;
    if x < 0.0 { tail } else { 1.0 - tail }
}

#[device]
impl Contract {
    fn prices(&self, Market { rate, volatility }: Market) -> Prices {
        let spread = volatility * self.years.sqrt();
        let d1 = (f32::ln(self.spot / self.strike) + (rate + 0.5 * volatility.powi(2)) * self.years) / spread;
        let d2 = d1 - spread;
        let discounted = self.strike * (-rate * self.years).exp();
        Prices {
            call: self.spot * normal_cdf(d1) - discounted * normal_cdf(d2),
            put: discounted * normal_cdf(-d2) - self.spot * normal_cdf(-d1),
        }
    }
}

#[kernel]
fn price(kc: &KernelContext, contracts: &[Contract], market: Market, prices: &mut [Prices]) {
    let i = kc.global_id().x;
    prices[i] = contracts[i].prices(market);
}

pub fn matches_the_host(acc: &Accelerator) -> zehat::Result<()> {
    let market = Market { rate: 0.05, volatility: 0.2 };
    let mut random = fastrand::Rng::with_seed(3);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let mut input = vec![Contract { spot: 100.0, strike: 100.0, years: 1.0 }];
    input.extend((0..99).map(|_| Contract {
        spot: between(5.0, 100.0),
        strike: between(5.0, 100.0),
        years: between(0.25, 10.0),
    }));

    let contracts = acc.buffer_from(&input)?;
    let mut prices = acc.buffer::<Prices>(input.len())?;
    acc.compute(|cc| cc.dispatch(NdRange::d1(input.len()), price(&contracts, market, &mut prices)))?;

    let prices = prices.read()?;
    let close = |a: Prices, b: Prices| (a.call - b.call).abs() < 1e-3 && (a.put - b.put).abs() < 1e-3;
    assert!(close(prices[0], Prices { call: 10.4506, put: 5.5735 }), "the textbook case gives {:?}", prices[0]);
    for (contract, &found) in input.iter().zip(prices.iter()) {
        let expected = contract.prices(market);
        assert!(close(found, expected), "{contract:?} gives {found:?}, not {expected:?}");
    }
    Ok(())
}

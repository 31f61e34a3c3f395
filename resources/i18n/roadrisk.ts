<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1">
 <context>
  <name>RoadRisk</name>
  <message>
   <source>Count crashes by area and period</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prepare</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counts crashes and their victims for each area and year, month, week or day.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Without areas, the result is one series. A crash on a border counts once. A period with no crash gets 0, but one that the data do not cover, such as a missing year, gets NULL. A partly covered period is marked, and days says how much of it there is.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The result is the input to Bayesian crash rates and to Severity shares. A table of weather or population can be joined to it on the way.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: count by county and year with the class severity, and join a table of each county's population by year.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>aggregate, count, crashes, areas, polygons, period, time series, panel, victims</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point or a table row for each crash.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Areas</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Leave empty for one series.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Area id</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The areas' code or name.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Area id in the crashes</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Joins by code, and not by place. Letter case and leading zeros do not matter.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Date</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A date, or text such as 2019-01-31 or 2019-01.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Year, if there is no date</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Four digits.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Month, if there is no date</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>1 to 12, or English names.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Period</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weeks are ISO weeks, from Monday to Sunday.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Whole</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Year</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Month</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Week</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Day</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>From</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as 2019, 2019-03 or 2019-03-15. By default all.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>To</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The last year, month or day to include. By default all.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Class</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as severity. Each value gets its own count.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields to sum</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as killed and injured.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariate table</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Values by day, week, month or year, or by area, or both: weather, population, vehicles.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to sum</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as precipitation. Others are averaged.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to average</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default all that hold numbers.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Date or year in the covariate table</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default the field named like the crashes' date or year, or else date, period, week, month or year.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Area id in the covariate table</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default the field named like the area id. Without one, values hold for all areas.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes in each row</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For a table that already holds totals.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The data have no gaps</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Every period without a crash gets 0, however unlikely that is.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Leave partial periods empty</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A period that the data cover only in part gets NULL counts.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Give each row its area's shape</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Without shapes, the result is a table, and far smaller for many periods.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counts by area and period</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A row for each area and period, with the areas' fields first. New fields: [area], period, start, days, partial, crashes, n_[kind], [sum], [covariate].</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes not counted</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The rows of CRASHES that are in no area or period. New fields: reason.</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rows of CRASHES that were counted</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rows of CRASHES that were not counted</source>
   <extracomment>aggregatecrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity shares by area</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ready-made models</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where injury crashes are more often serious or fatal, from crash points.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model counts the slight, serious and fatal crashes of each area and year, and estimates their shares. A share that rests on few crashes is drawn towards the rest. Crashes without injury take no part. The map shows the latest year.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The crashes must include all three classes. Hatched areas are not clearly different from the overall share. A share is not a risk: it also rises where slight injuries are reported less often.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the example region, choose its crashes and areas, and keep the defaults.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, as from Import crash files, with the fields severity, year and month.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Polygons, such as counties or districts.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields of the areas that may explain the shares.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Report</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>One HTML file that works offline: the finding, figures, tables and diagnostics.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Shares</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The input's rows, with their fields and shares. New fields: sev_share, sev_lo, sev_hi, p_exceed, p_[class], lo_[class], hi_[class], period_no.</source>
   <extracomment>areashares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Bayesian crash rates</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rates and severity</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Estimates each area's or period's underlying crash rate, and says which are really high.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A raw rate from few crashes is mostly chance. The model steadies it with what the covariates, the neighbouring areas and the nearby periods say, and gives an interval. Judge a high rate by p_exceed, the probability that it is above the overall rate.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default the tool tries Poisson, negative binomial and spatial (BYM2) models, and keeps the one that best predicts left-out rows. Rows without a count are predicted, which gives forecasts and what-if scenarios.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes by area and period, model crashes with the exposure population, the duration days and the period period; give temperature and rain as extra covariates to see whether weather explains anything.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>bayesian, rate, poisson, negative binomial, bym2, smoothing, forecast, weather, stan</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Table or areas</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A row per area, per period, or per both.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crash count</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Whole numbers. Rows without one are predicted.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Exposure</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>What the rate is per, such as population or vehicle-km. Without it, maps show counts.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Duration</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How long each row was observed, such as days. It multiplies the exposure.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rate per</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Units of exposure, such as 100000. By default a power of ten that suits the data.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields that may explain the rate. Amounts with a long upper tail enter as logarithms, other numbers as z-scores, and text as classes.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Extra covariates to test</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model is fitted with and without these, and the better one is mapped.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A date, a number, or a label such as 2019, 2019-Q1, 2019-01 or 2019-W05.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The field that names each row's area. Letter case and leading zeros do not matter. By default, rows with the same polygon are one area.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Polygons of the areas</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For an input without geometry. Each row gets the polygon that has its area id.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Area id of the polygons</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default the field of the same name, or else the one field that holds all the ids.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Distribution of the counts</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Real counts mostly vary more than Poisson allows, and its intervals are then too narrow.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Best</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Poisson</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Negative binomial</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Area effects</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>BYM2 gives each area an effect that it partly shares with the areas that it touches.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>None</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>BYM2</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Time effect</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>With a period field: an effect for each period, which is like that of the one before.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Autoregressive</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prior mean of the intercept</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The log count per unit of exposure where all transformed covariates are zero. By default the prior is weak, and centred on the overall rate.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prior SD of the intercept</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Goes with its mean.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prior SD of the coefficients</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Per unit of each transformed covariate. By default 2.5 per standard deviation of it.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Clamp on the log expected count</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Only to reproduce published models: 6.7 lets no expected count pass 812.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to take as they are</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The coefficient is per unit. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to take as z-scores</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Less the mean, divided by the SD. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to take as ln(1 + x)</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For skewed amounts that may be zero. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to scale from 0 to 1</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>From the least value to the greatest. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates to take the logarithm of</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For skewed, positive amounts. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariates that are coded classes</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Numbers that are codes, such as the month. They are covariates even if not listed above, and stay extra if listed as extra.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Engine</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Built in takes seconds and needs no compiler. Stan samples the same model with NUTS, needs CmdStan, and compiles its program on first use.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Built in</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stan</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stan: chains</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Independent runs of the sampler.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stan: warm-up</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tuning steps per chain.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stan: draws</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Draws kept per chain.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Random seed</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The same seed gives the same result.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rates</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The input's rows, with their fields and estimates. New fields: fitted, fit_lo, fit_hi, rate, rate_lo, rate_hi, rel_risk, p_exceed, count_lo, count_hi, period_no, time_from, time_to.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Probability of a high rate</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The same features, styled by p_exceed. New fields: fitted, fit_lo, fit_hi, rate, rate_lo, rate_hi, rel_risk, p_exceed, count_lo, count_hi, period_no, time_from, time_to.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Posterior draws</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A row per draw of the coefficients and the variance parameters.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Summary</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The report's numbers as JSON, for scripts.</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Leave-one-out log predictive score (higher is better)</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>WAIC, on the scale of ELPD_LOO</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>R² of the counts against fitted</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>R² of the counts, each predicted from the other rows</source>
   <extracomment>bayesianrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Count crashes on roads</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Gives each crash to its nearest road, and counts the crashes of each road.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash counts once, also where several roads are equally near. Every crash is either matched, or unmatched with its reason.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>With a subset, each road also gets the share of its crashes that are of that kind. That ratio, with crashes as the sample size, is the input to the kriging hotspot tools.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>With junctions, a crash near one is counted there, and not on any road.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: for the share of October to March crashes on snow or ice, set the filter to month IN (10, 11, 12, 1, 2, 3) and the subset to surface = 'wintry'.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>count, crashes, accidents, collisions, nearest, join, snap, ratio, share</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road lines, usually from Segment roads.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Greatest distance from a road</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash farther than this from every road is unmatched. In metres, whatever the CRS.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Count only crashes where</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as those of some years. Other crashes are left out of every count.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Subset: the kind of crash to map</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counted crashes for which this is true make up subset, and ratio is their share of those for which it is not NULL.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weight of a crash</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A number for each crash, such as its cost or a severity score. Its sum goes into weighted.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Junctions</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Points, usually from Segment roads. They take the crashes around them from the roads.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Radius of a junction</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash this close to a junction is counted at the nearest one. In metres, whatever the CRS.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prefix for the new fields</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Keeps two counts apart on one layer.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads with counts</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The roads, with their fields and counts. New fields: crashes, subset, ratio, weighted.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Junctions with counts</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The junctions' fields, then the same counts. Written if there are junctions. New fields: crashes, subset, ratio, weighted.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Matched crashes</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The counted crashes, each with its road's fields and its distance from it. One at a junction has junc_fid in place of match_fid, and its nearest road's fields. New fields: match_fid, match_m, junc_fid.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Unmatched crashes</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The crashes that were not counted, each with its reason. New fields: reason.</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Matched crashes that are at junctions</source>
   <extracomment>countcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>County rates</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps each area's yearly crash rate from crash points, steadied against chance.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model counts the crashes of each area and year, and fits Bayesian rates to them. The map shows the latest year.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Judge a high rate by p_exceed, the probability that it is above the overall rate. A rate per resident is high wherever many outsiders drive; vehicle-km is the fairer exposure.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, as from Import crash files, with the fields year and month.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The areas' field that the rate is per, such as population or vehicle-km.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields of the areas that may explain the rate.</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Probability</source>
   <extracomment>countyrates</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity by district</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where crashes are more severe than their circumstances explain, and what goes with severity there.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Boosted trees learn severity from the factors that the import marked as safe, such as the hour and the light, and, with roads, the nearest road's fields. SHAP values then split each prediction among them. They describe the model, not causes.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Afterwards open Plugins, RoadRisk, Severity Explorer, to click through districts and crashes.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the example region, choose its crashes, its areas as the districts, and its roads.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, as from Import crash files, with the field severity.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Conditions, in place of the safe factors</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Circumstances as classes, such as the kind of collision. Nothing that records the outcome. By default all that the import marked as safe.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Districts</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Areas for which to sum up the results.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>District name</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Polygons with the same name are one district. By default each is its own.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The nearest road's fields become factors. The log lists those that were used.</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>District severity</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needs districts. Quality measures, observed against expected severity, and each factor value's mean effect. New fields: district, crashes, accuracy, recall, precision, f1, log_loss, base_loss, severe, expected, odds_ratio, or_lo, or_hi, verdict, stands_out, fx_[factor_value], vs_[factor_value].</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Explained crashes</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The crashes, each with its prediction and the SHAP values that explain it. New fields: predicted, raised_for, lift, p_[severity], correct, uncertainty, top_factor, district, road_[field], base_[severity], shap_[factor]_[severity].</source>
   <extracomment>districtseverity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Create example data</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Simulates a region with roads, five years of crashes, weather stations and areas.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The layer readings holds the daily weather at up to 20 of the stations, with gaps.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields that begin with true_ hold the values behind the simulation, so you can see how close a tool comes. The region is invented; its place on the globe means nothing.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: create the default region, count its crashes on its roads with the subset surface = 'wintry', krige the ratio, and compare the map with true_ratio.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>example, sample, demo, simulate, test data, tutorial</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road segments</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>500 make a town, 20,000 a state and 1,000,000 a country.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default 5.5 for each segment.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example region</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Gets the layers roads, crashes, stations, readings and areas. Others are kept. New fields: road_id, road_class, aadt, lanes, speed_kmh, snowfall, true_ratio, true_mean, date, year, month, hour, surface, light, severity, station_id, elevation, air_temp, true_snow, true_temp, air_temp, precip, area_id, population, daily_vkm.</source>
   <extracomment>exampledata</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>High-injury network</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Hotspots</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Finds the corridors that hold the most harm on a small share of the road length.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A window slides along each route and adds up the crashes, weighted by severity or cost. The worst windows are merged into corridors until they make up the chosen share of the roads. The roads need not be segmented first.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The report gives the curve of harm against length, and how much of it holds for crashes that took no part in the choice.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: choose the street name as the route, and the weight CASE WHEN severity = 'fatal' THEN 10 WHEN severity = 'serious' THEN 3 ELSE 1 END.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>HIN, corridors, sliding window, Vision Zero, severity, KSI, cost, routes</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road centre lines.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Route</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The street name or route number, which windows follow and corridors are named by. Without one, a route goes straight on at each junction.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A number for each crash, such as its cost or a severity score. By default each crash counts as 1.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Share of the road length</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How much of the network to choose: 0.1 is 10%.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Window</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The shortest corridor. Long windows suit open country and few crashes. In metres, whatever the CRS.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Step</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How far the window moves. By default a tenth of it. In metres, whatever the CRS.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash farther than this from every road is left out. In metres, whatever the CRS.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Join ends within</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A line that ends this close to another joins it. Lines that only cross stay apart. In metres, whatever the CRS.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Corridors</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The worst first. New fields: rank, name, route, length_m, crashes, weighted, per_km, harm_share.</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Share of the weighted crashes on the corridors</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Share of the road length in the corridors</source>
   <extracomment>highinjurynetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Import crash files</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Turns an agency's crash files into points, with severity, time and conditions in words.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Unfallatlas, STATS19, PRF and FARS files are recognised as they were downloaded: plain, zipped, or a folder of several years. For any other table or spreadsheet, name its columns and its CRS under the advanced parameters.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The source's columns are kept. A code for unknown becomes NULL. Every row is either imported, or rejected with its file, line and reason.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: choose datatran2024.zip and run. Severity factors (SHAP) then needs only the field severity, because the import marks the factors that are safe.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>import, load, crashes, accidents, collisions, csv, excel, zip, unfallatlas, stats19, prf, datatran, fars</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crash file or folder</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>CSV, a spreadsheet, or a .zip or .gz of them. Or type the path of a folder. Up to 500 MB unpacked for each table, and 3 million rows in all.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Import all crash files in its folder</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For several years: choose one of the files and tick this. Subfolders are read too.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Format</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Choose one only to pick its files from a folder that holds several formats.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Recognise from the header</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Unfallatlas</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>STATS19</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>PRF</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>FARS</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: x column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The name of the column of longitudes or eastings.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: y column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The name of the column of latitudes or northings.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: CRS of x and y</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>EPSG:4326 for longitude and latitude.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: severity column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The name of the column with the severity.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: severity codes</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as fatal=K; serious=A; slight=B,C; none=O; unknown=U. Not needed if the column holds these words.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: road surface column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The name of the column with the road surface.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: road surface codes</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as dry=1; wet=2; wintry=3,4; unknown=9. Not needed if the column holds these words.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: light column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The name of the column with the light.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: light codes</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as day=1; twilight=2,3; dark=4; unknown=9. Not needed if the column holds these words.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: date column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>It also gives the year, month and weekday.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: time column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>17:30, 1730 or 17. It may be the date column.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: year column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For a table without dates.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other table: month column</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For a table without dates. Numbers or names.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Order of unclear dates</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needed only if every date, like 01/06/2023, can be read both ways.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>From the file</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Day first</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Month first</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Text encoding</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as cp1250. Not needed for UTF-8, UTF-16, Latin-1 and Windows-1252.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Format file</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Your own description of a format, in JSON. The manual specifies it.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, with the source's columns first. New fields: severity, year, month, weekday, hour, date, surface, light, [condition].</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rejected rows</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The rows that were not imported. New fields: file, line, reason, content.</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Imported crashes</source>
   <extracomment>importcrashes</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Check or install packages</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Checks the Python packages that the tools need and, if you ask, installs or repairs them.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>They go into a folder of RoadRisk's own, and need no administrator, compiler or restart. No package of QGIS is changed. If one cannot be installed, the others still are.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>CmdStan is only for the Stan engine. The built-in engine fits the same models without it.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: tick 'Install the missing packages' and run, once after installing the plugin.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>install, setup, dependencies, requirements, missing, python, pip, cmdstan</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Install the missing packages</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Downloads them with pip, and replaces those of RoadRisk's own that do not work. Without this, they are only checked.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Only these packages</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Names with commas between. By default all.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Download and build CmdStan, if none is found</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needs make and a C++ compiler. On Windows, these are downloaded too.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Use the CmdStan in this folder</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A CmdStan that is already built. The choice is remembered.</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Packages still missing, too old or broken</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Their names</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Packages installed by this run</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>RoadRisk's folder of packages</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>CmdStan's folder, if there is one</source>
   <extracomment>installpackages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Krige weather onto roads</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Carries weather from stations to roads, areas or crashes, each with a standard error.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The stations can have one row each, or a row for every reading. Stations that miss more than 30% of their readings are left out and named. With dates you get the mean of the whole time, a row for each period, or the value on each crash's own date.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A line or an area gets its mean, not the value at its centre. With elevations the tool also follows the terrain. The report says how well each station is predicted by the rest.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: with the example region's readings as the stations, krige air_temp and precip onto the crashes, with date as the date of both.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>weather, station, RWIS, kriging, interpolate, snow, rain, temperature, elevation</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stations or readings</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Points, with one row per station or one per reading. A table without geometry also needs the station locations.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Values to krige</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as snowfall or temperature.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Station id</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tells which rows belong to one station. By default those at the same place do.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Date of the reading</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Several readings on one day are averaged.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Station locations</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Where the stations are, if the readings do not say. Joined by the station id.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads, areas or crashes</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The features that get the weather. By default the stations themselves.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Mean of each</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other than the whole time, this gives a row for each target and period.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Whole time</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Date of each target</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Gives each target, such as a crash, the weather of its own day; or of its own year, month or week, if you chose one above.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Station elevation</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Lets the values rise or fall with height. The targets' elevation comes from the terrain model, or else from their field of the same name.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Terrain model (DEM)</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The elevation of the targets and cells, and of stations that have none.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Raster cell size</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default about 400,000 cells cover the data. In metres, whatever the CRS.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Station id in the locations</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default the field that is named like the station id.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Elevation in the locations</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>In place of the station elevation, if the readings have none.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Elevation of the targets</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>In the stations' unit. The terrain model fills its gaps.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Raster extent</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default that of the stations and targets.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Features with weather</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The targets, with their fields and their weather. New fields: station, period, start, days_read, [value], [value]_se.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weather raster</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For each value and period, a band of predictions and one of standard errors.</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stations found</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stations left out for at least one value</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Root mean squared error of the first value (leave-one-out)</source>
   <extracomment>krigeweather</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Network kriging hotspots</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where a value is unusually high, with distances measured along the roads.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Two roads on either side of a river or a motorway can be close and yet have little in common. Here a road learns only from those that it is joined to. Every segment is predicted, those with no value too.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Judge a hotspot by p_exceed, the probability that the value is above the threshold. The report says whether there is a spatial pattern, and whether following the roads predicts better than straight lines.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes on roads, map ratio with the sample size crashes and the logarithm of traffic. If the lines do not quite meet, join ends within 25 m.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>kriging, hotspot, network, shortest path, road distance, geostatistics, winter</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Usually the output of Count crashes on roads.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Value to map</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A share, rate or other number, such as ratio.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Sample size</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How many crashes each value rests on, such as crashes. A share of 1 in 1 then counts for less than one of 40 in 40. Needed for shares of small counts.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields that may explain the value, such as speed limit or road class. Text is taken as classes, unless it holds numbers.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Positive fields that span a wide range, such as traffic or length.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields whose numbers are codes for classes, and not amounts.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Hotspot threshold</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The tool gives the probability that the value is above this. By default the overall mean.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Method</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The network field is valid on any network. Shortest path is the published method, and the only one that the variogram model and the trend change.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Network field</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Shortest path</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weigh all features alike, without a sample size</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The published method. For shares of small counts it gives a noisier map.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Choice of covariates</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Backward stepwise drops covariates with a VIF above 10, and then those with p of 0.05 or more. Constant and duplicate covariates are always dropped.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Backward stepwise</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Keep all</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Variogram model</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How likeness fades with distance. Best fits all three and takes the most likely.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Spherical</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Exponential</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Gaussian</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Trend</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Generalised least squares allows for sample sizes and spatial correlation, and carries its own uncertainty. Ordinary least squares is the published method.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Generalised least squares</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ordinary least squares</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Level</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tells bridges and tunnels from the ground, which is 0 or empty. Lines of different levels join only at their ends.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads with predictions</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The roads, with their fields and predictions. New fields: trend, pred, pred_se, p_exceed, loo_pred, loo_se, component.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Hotspots along the roads</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prediction, standard error, and probability above the threshold, in cells by a road.</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Mean squared error (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Mean standardised error (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Root mean squared error (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Average standard error (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Root mean squared standardised error (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log score (leave-one-out)</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Root mean squared error of the regression alone</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Root mean squared error of straight-line kriging</source>
   <extracomment>networkkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Network screening</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ranks road segments by how many more crashes they have than similar ones, from roads and crash points.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model splits the roads into segments, gives each crash to its nearest one, and weighs each segment's record against what its traffic, length and class predict. A few unlucky years do not put a segment on the list.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes at junctions count for the nearest segment. To rank junctions as sites of their own, use the three tools one by one.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the example region, choose its roads and crashes, and road_class as the road class.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road centre lines, as they are. The model splits them at junctions.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Traffic</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The roads' field of vehicles per day. Roads where it is empty are kept.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road classes</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields that make roads comparable, such as their class. Leave out what you might treat.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road name</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For the report's list of sites.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, as from Import crash files.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as severity IN ('fatal', 'serious'). By default all.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Years</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How many years the counted crashes cover. By default it is taken from their dates. If those do not tell, the ranks are the same, but there are no yearly figures or crash rates.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Longest segment</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Longer stretches between junctions are cut into equal pieces. In metres, whatever the CRS.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tells bridges and tunnels from the ground, which is 0 or empty.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash farther than this from every road is not counted. In metres, whatever the CRS.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ranked segments</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The sites, with their fields, their excess and their rank. New fields: predicted, expected, exp_lo, exp_hi, excess, p_excess, score, rank, risk_class, rate, crit_rate.</source>
   <extracomment>networkscreening</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Regression kriging hotspots</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where a value, such as the share of crashes on snow or ice, is unusually high.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A regression explains what it can from covariates, and kriging adds what nearby roads have in common. The map shows the underlying value, without the chance variation of small counts.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The raster has three bands: the prediction, its standard error, and the probability that the value is above the threshold. Judge a hotspot by the third. The report first says whether there is any spatial pattern at all.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes on roads, map ratio with the sample size crashes, road class as a covariate, and the logarithm of traffic.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>kriging, hotspot, heatmap, interpolate, variogram, geostatistics, winter, raster</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads or points</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Covariate rasters</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Surfaces that may explain the value, such as snowfall; the first band is used. A raster named like a covariate field gives that covariate's values off the roads, which otherwise come from the nearest feature.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default that of the mask, or else of the features.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Mask</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Cells outside these get no value.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Greatest distance from the data</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Cells farther from every feature in the fit get no value. By default from the features' spacing; 0 is no limit. In metres, whatever the CRS.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Variogram fit</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Automatic keeps the classical least-squares fit, unless the likelihood rejects it or there are sample sizes.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Automatic</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Least squares</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Likelihood</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Neighbours</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How many nearby features each prediction uses, up to 256; 0 is all, up to 5,000.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Nugget</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The noise variance; fitted if not set.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Partial sill</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The spatial variance; fitted if not set.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Range</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The practical range of the correlation; fitted if not set. In metres, whatever the CRS.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>What kriges the map and the features. PyKrige uses all features as neighbours, takes up to 2,000 of them, and can need minutes where Built in needs seconds.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>PyKrige</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Prediction, standard error, and probability above the threshold.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Features with predictions</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The input, with its fields and predictions. New fields: trend, pred, pred_se, p_exceed, loo_pred, loo_se.</source>
   <extracomment>regressionkriging</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Screen the network</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ranks segments or junctions by how many more crashes they have than similar sites.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A safety performance function predicts each site's crashes from its traffic, length and kind. The site's own record is then weighed against that, so that a few unlucky years do not put it on the list.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Empirical Bayes is the Highway Safety Manual's method. The network model also learns from neighbouring roads, and gives the same answer where they have nothing to tell. Sites with no traffic count are kept.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes on roads, choose crashes as the count, the traffic field, and road class as a covariate.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>screening, ranking, empirical Bayes, safety performance function, SPF, HSM, black spots, excess, critical rate, junctions, intersections</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Sites</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Segments, junction points or a plain table.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Whole numbers, such as the field crashes, and not a weighted total.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Vehicles per day; for junctions, those entering. Empty or 0 is not counted.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>How many years each feature's count covers. Crash rates need it. By default the years that Count crashes on roads recorded; failing that, 1 with a site id.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Length</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>By default that of the lines. A table of segments needs it.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Unit of length</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>That of the length field. With miles or feet the function takes miles, else km.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Metres</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Kilometres</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Miles</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Feet</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>What makes sites comparable, such as road class or legs. Leave out what you might treat: its crashes would count as normal. Text is taken as classes, unless it holds numbers.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reference group</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Each kind of site gets a function of its own. Small groups share one.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Site id</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For a row per site and year: rows with the same value are ranked as one site.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The network model needs lines. Points and tables get empirical Bayes.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Network</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Empirical Bayes</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes of later years</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Not used in the fit. The report shows how well each method predicts them.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Name in the report</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as the street, for the list of sites.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Effect of length</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Proportional is the manual's form. It underpredicts short segments that end at junctions.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fitted</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Proportional</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Rank as at least</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A shorter segment is ranked as if it were this long, so that slivers do not lead. In metres, whatever the CRS.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Your own function</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Coefficients of log crashes a year, like: intercept = -8.2; aadt = 1.05; length = 1. Name each covariate by its field.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Calibration factor</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Multiplies your own function. By default observed over predicted crashes.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Overdispersion k</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fitted if not set.</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Ranked sites</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Overdispersion k of the function</source>
   <extracomment>screennetwork</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Segment roads</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Splits roads at junctions, and then into equal pieces no longer than a limit.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Roads join where they share a vertex, or where one ends within the tolerance of another. Roads that only cross, as at a bridge, do not. No line is moved.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Each segment keeps its road's fields. Multiply a road's totals, such as a crash count, by len_share to divide them among its segments. The map shows which parts of the network hang together, and the gaps layer shows dead ends that nearly reach another road.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The junctions layer has a point wherever three or more legs meet, to count crashes at and to screen as sites of their own.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: split a state's highways at 5,000 m, mend the gaps, then run Count crashes on roads.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>split, lines, junctions, network, topology, components, gaps, dangles</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Vehicles per day on each line. Gives the junctions their entering traffic.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>One junction within</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Forks linked by no more road than this, as on a divided road, are one junction. In metres, whatever the CRS.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Report gaps up to</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A dead end this close to another road goes into the gaps layer. In metres, whatever the CRS.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Segments</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The pieces, each with the fields of its road. New fields: seg_id, parent_id, len_share, length_m, component.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each junction. New fields: junc_id, legs, entering, major, minor.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Gaps</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A short line across each near miss. New fields: gap_m, from_seg, to_seg, separates.</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Separate parts of the network</source>
   <extracomment>segmentroads</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity factors (SHAP)</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Shows what goes with severe crashes, crash by crash and district by district.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Boosted trees learn severity from the factors that you choose, and SHAP values split each prediction among those factors. They describe the model, not causes. No crash is scored by a model that trained on it.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The predicted class is the one most raised above its base rate: a crash raised for fatal is still unlikely to be fatal. Districts show where crashes are more severe than the model expects, and which factor acts differently there.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Afterwards open Plugins, RoadRisk, Severity Explorer, to click through districts and crashes and to map any factor.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: explain severity by the categories surface and light, the hour and the month, with the roads for speed limit and road class, and the areas as districts.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>severity, shap, xgboost, machine learning, explain, factors, district, injury</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash to explain.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Two to ten classes, as numbers or text.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Factors: categories</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Circumstances as classes or codes, such as the kind of collision or whether a bicycle was involved. Nothing that records the outcome, such as counts of victims. For imported crashes, choose no factors at all to get their format's safe ones.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Factors: numbers</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Quantities, such as the speed limit.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Factor: hour</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>0 to 24, or a time of day.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Factor: month</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>1 to 12, a name or a date.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The nearest road's fields become factors, except ids, names, what was made from crashes and what only tells the region. To pick the fields yourself, see the advanced parameters.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Training crashes</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Other crashes with the same fields, such as earlier years. Without these or a model, each part of the map is scored by a model trained on the rest.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Saved model</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A model file from an earlier run. It brings its own factors and recipe.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Classes that count as severe</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>For districts and roads, with commas between them. By default those with names such as fatal or serious, or else the rarest. The report names them.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road factors: categories</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>With either list of road fields set, only the chosen ones are used.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road factors: numbers</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A crash farther than this from every road has no road factors. In metres, whatever the CRS.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Recipe</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Calibrated gives probabilities that match how often each class occurs. SMOTE and undersampling is the published method, whose probabilities overstate rare classes.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Calibrated</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>SMOTE and undersampling</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Set the base rates to these crashes' class shares</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Corrects the level of a resampled model, or of one from another region. It uses the severities being explained, so the scores flatter a little.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tune by cross-validation</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tries nine depths and penalties within the training crashes. Much slower.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Compare with a neural network</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Adds a row for a multilayer perceptron to the report. It is not mapped or explained.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Leading factor by road</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needs roads. The factor with the largest mean effect on each road's crashes. New fields: crashes, top_factor, top_effect, leading, fx_[factor].</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Confusion cells</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A table of mean SHAP values by district, observed class and predicted class. New fields: district, observed, predicted, crashes, top_factor, abs_[factor], mean_[factor].</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Factor values by district</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needs districts. A table of observed and expected severity, with intervals. New fields: district, factor, value, crashes, effect, severe, expected, odds_ratio, or_lo, or_hi, verdict.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Model</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The trees, fields, labels and recipe, for scoring other crashes later.</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log loss</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log loss of the class frequencies</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Macro recall</source>
   <extracomment>severityshap</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity shares</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where victims are more often killed or seriously hurt, and what goes with that.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Give a row for each area, or for each area and period, with the number of victims in each class. A share that rests on few victims is drawn towards the rest, so that chance does not lead the map. Rows with empty counts are predicted.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Hatched areas are not clearly different from the overall share. A share is not a risk: it also rises where slight injuries are reported less often.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes by area and period, choose the classes n_slight, n_serious and n_fatal, the last two as severe, and set the period and the area id.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>severity, shares, victims, fatal, serious, compositional, multinomial, bayesian</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counts of each class, mildest first</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Two or more fields, such as unharmed, slight, serious and killed.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Their joint share is mapped. By default the last.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields that may explain the shares, such as the region. Text is taken as classes, unless it holds numbers.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counts allows for the number of victims, for zeros, and for lasting differences between areas and periods. The other two are the published log-ratio models.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Counts</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Independent log-ratios</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log-ratios with a shared effect</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reference class</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The log-ratios compare each class with this one. By default the first.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reference levels of covariates</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such as region=North; surface=dry. By default each covariate's commonest level.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Dispersion of the counts</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Victims come several to a crash, so their counts vary more than those of independent people. This is how many times more. By default it is estimated.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The classes are counts, though each row adds up to 100</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Such rows are otherwise taken to be percentages.</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Deviance information criterion</source>
   <extracomment>severityshares</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Smeed fatality forecast</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fits and forecasts yearly road deaths from the numbers of vehicles and people.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Give a row for each year, or for each place. Rows with vehicles and population but no deaths are forecast, with a 95% prediction interval. Polygons come back as a map of observed against expected deaths.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The report first says whether the forecast would have beaten 'same as last year'. The slope describes a trend, and does not show that more vehicles save lives.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: to a table of ten years, add three rows with next years' planned vehicles and population and empty deaths, and read their forecast in fitted, fit_lo and fit_hi.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>smeed, forecast, deaths, fatalities, vehicles, population, motorisation, trend</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A row for each year or place.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Deaths</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Road deaths in one year. Empty in a row to forecast.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Vehicles</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Registered vehicles, in units and not thousands.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Population</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>People, in units and not thousands.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needed to back-test a forecast.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fit separately for each</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A field such as region. Each group needs at least 4 rows with deaths.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Expected deaths</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The input's rows, with their fields and expected deaths. New fields: smeed, fitted, fit_lo, fit_hi, error, obs_ratio, fit_year.</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Alpha of the per-vehicle form, if there is one fit</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Beta of the per-vehicle form, if there is one fit</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>R² of the per-vehicle form, if there is one fit</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>F statistic of the per-vehicle form, if there is one fit</source>
   <extracomment>smeed</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Check one model against regions</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Tests whether one kriging model will do for a whole state, or regions need their own.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The tool fits a trend and a variogram to all features and to each region, and scores every region with both. A test that raises a false alarm about one time in twenty decides whether the regions differ by more than chance.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Where a region needs its own model, run the hotspot tool on that region's features alone. A region needs at least 30 features with a value, and better some hundreds.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the output of Count crashes on roads, check ratio with the sample size crashes, and the maintenance districts as regions.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>stationarity, transferability, region, district, variogram, kriging, SOSA, test</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Regions</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A feature belongs to the one that holds its midpoint.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Region name</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Polygons with the same name are one region. By default each polygon is one.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Regions with verdicts</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The regions, each with its variogram, its error measures and its verdict. New fields: features, nugget, part_sill, sill, range_m, sampling, mse, mean_std, rmse, ase, rmsse, log_score, all_mse, all_mean_std, all_rmse, all_ase, all_rmsse, all_log_score, hot_own, hot_all, gain, p_value, differs_in, verdict.</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>same, slight or different</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>p-value of the test that all regions are alike</source>
   <extracomment>stationarity</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Winter hotspots</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Maps where an unusually large share of winter crashes happen on snow, ice or slush.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model splits the roads into segments, carries the stations' weather onto them, counts each segment's October to March crashes, and kriges the share of those that were on a wintry surface. Crashes with an unknown surface are left out.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Read the report's first lines before the map: they say whether there is a pattern at all. Judge a road by p_exceed, the probability that its share is above the overall share. South of the equator, change the months.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Example: on the example region, choose its roads, crashes and stations, and keep the defaults.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Vehicles per day, if that may explain the share.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields of the roads, such as the kind of road, that may explain the share.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A point for each crash, as from Import crash files, with the fields month and surface.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Winter crashes</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Only crashes for which this is true are counted.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crashes on snow, ice or slush</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The model maps their share of the winter crashes.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weather stations</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Points, with one row per station or one per winter reading. Readings are averaged.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Weather that may explain the share</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Fields of the stations, such as snowfall or road temperature.</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Hotspot roads</source>
   <extracomment>winterhotspots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>No package of QGIS is changed. The ticked ones are downloaded with pip into {}</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>CmdStan (optional, for the Stan engine): {}</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>RoadRisk: Install Packages</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Download and build it</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Use Folder…</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Install</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Stop</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Installing. You can go on working in QGIS.</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Package</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>State</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Needed by</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>All packages are present. The tools are ready.</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>CmdStan's Folder</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>not found</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Cancelled.</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Packages missing: {0} of {1}.</source>
   <extracomment>dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reading the layer was stopped. Choose it again.</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>This model shows no gain over the class frequencies, so these plots may be noise.</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reading explained crashes</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity Explorer</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>District map</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Explain class</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>A click picks a district or a crash, as the open tab says.</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>District</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crash</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Reading the crashes…</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Pick on the Map</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Run Severity factors (SHAP), or open a layer of crashes that it explained.</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>No district layer of this run</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The district layer has lost fields. Run the tool again.</source>
   <extracomment>dock</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{0} severe against {1:.1f} expected: {2}.</source>
   <extracomment>maps</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Severity against the model's expectation</source>
   <extracomment>maps</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Unlike elsewhere: {}.</source>
   <extracomment>maps</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{}: effect on predicted severity</source>
   <extracomment>maps</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{}: where it acts differently</source>
   <extracomment>maps</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>That is too few to judge the model by.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Raised for {0}: {1:.2f} times its base rate. Uncertainty {2:.2f}, on a scale from 0 to 1.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Click a district on the map, and a cell above for its crashes.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Selected on the map: {0:,} that were {1}, and raised for {2}.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Show All Districts</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>All crashes</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{:,} crashes.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Click a crash on the map.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>This crash was not scored, because the model trained on it.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>of unknown severity</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Value</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{0:.0%} predicted right; macro recall {1:.2f}.</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Raised for
{}</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Crash {0} was {1}</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Was {}</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Effect on {}</source>
   <extracomment>pages</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log-odds of {0}: base {1:.2f}, score {2:.2f}</source>
   <extracomment>plots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>SHAP for {0}, {1:,} of the crashes</source>
   <extracomment>plots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>SHAP for {0}</source>
   <extracomment>plots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Log-odds above each class's base value</source>
   <extracomment>plots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Mean |SHAP| for {}</source>
   <extracomment>plots</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Save Report</source>
   <extracomment>report_dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>{}: report</source>
   <extracomment>report_dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Open in Browser</source>
   <extracomment>report_dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Save As…</source>
   <extracomment>report_dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>The report could not be saved: {}</source>
   <extracomment>report_dialog</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Edit a Copy of a Model</source>
   <extracomment>plugin</extracomment>
   <translation type="unfinished" />
  </message>
  <message>
   <source>Install Packages…</source>
   <extracomment>plugin</extracomment>
   <translation type="unfinished" />
  </message>
 </context>
</TS>

# gstat's variogram, kriging and leave-one-out: Rscript peer_gstat.R FOLDER NUGGET SILL RANGE
suppressMessages({ library(sp); library(gstat) })
given <- commandArgs(trailingOnly = TRUE)
folder <- given[1]
model <- vgm(as.numeric(given[3]), "Sph", as.numeric(given[4]), as.numeric(given[2]))
points <- read.csv(file.path(folder, "points.csv"))
cells <- read.csv(file.path(folder, "cells.csv"))
coordinates(points) <- ~ x + y
coordinates(cells) <- ~ x + y
seconds <- function(work) system.time(work)[["elapsed"]]

fitting <- seconds(suppressWarnings(fit.variogram(variogram(z ~ 1, points), model)))
kriging <- seconds(map <- krige(z ~ 1, points, cells, model, nmax = 32, debug.level = 0))
checking <- seconds(krige.cv(z ~ 1, points, model, nmax = 32, verbose = FALSE, debug.level = 0))
writeLines(as.character(map$var1.pred), file.path(folder, "gstat.txt"))
cat(fitting, kriging, checking)

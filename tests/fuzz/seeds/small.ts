# Three series of two channels.
@problemName Small
@timeStamps false
@missing true
@univariate false
@dimensions 2
@equalLength true
@seriesLength 3
@classLabel true up down
@data
0.5,1.25,2:-1,0,1e1:up
2,?,0.25:1,0,-1.5:down
0,1,3:4,5.5,6:up

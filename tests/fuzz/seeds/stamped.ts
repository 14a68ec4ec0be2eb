@timeStamps true
@seriesLength -1
@classLabel false
@data
(0,1),(2.5,?):(2024-01-31 10:00:00,3)

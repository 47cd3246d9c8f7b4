<annotations><meta><task><start_frame>0</start_frame><stop_frame>4</stop_frame></task></meta>
<image name="a" width="9" height="9"><points label="a" points="1,2;3,4"/>
<mask label="a" rle="1, 2, 1" left="1" top="2" width="2" height="2"/>
<ellipse label="a" cx="4" cy="4" rx="2" ry="1" rotation="10"/></image>
<track id="1" label="a"><box frame="2" xtl="1" ytl="1" xbr="2" ybr="2"/></track></annotations>

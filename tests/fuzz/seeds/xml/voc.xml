<annotation><filename>a.jpg</filename><size><width>64</width><height>48</height></size>
<object><name>apple</name><difficult>1</difficult><score>.5</score>
<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>9</xmax><ymax>8</ymax></bndbox>
<attributes><attribute><name>rotation</name><value>30</value></attribute></attributes></object>
<object><polygon><x1>1</x1><y1>1</y1><x2>5</x2><y2>1</y2><x3>3</x3><y3>4</y3></polygon></object>
</annotation>
